import { Layer } from 'effect'
import { Secrets } from './secrets.ts'
import { SettingsFile } from './settings-file.ts'

export { projectKey, projectSettings } from './projects.ts'
export { BLANK, isSecretName, Redactor } from './redactor.ts'
export { type Cipher, Keychain, Secrets } from './secrets.ts'
export { describeProblem, type SettingsEdit, SettingsFile } from './settings-file.ts'

export const SettingsLayer = Layer.provideMerge(Secrets.layer, SettingsFile.layer)
