import { Layer } from 'effect'
import { LogFile } from './log-file.ts'
import { Secrets } from './secrets.ts'
import { SettingsFile } from './settings-file.ts'

export type { SettingsEdit } from './edit-text.ts'
export { projectKey, projectSettings } from './projects.ts'
export { BLANK, isSecretName, Redactor } from './redactor.ts'
export { type Cipher, Keychain, Secrets } from './secrets.ts'
export { describeProblem, SettingsFile } from './settings-file.ts'

export const SettingsLayer = LogFile.pipe(Layer.provideMerge(Secrets.layer), Layer.provideMerge(SettingsFile.layer))
