import { Effect, Layer } from 'effect'
import { type Blank, Blanking } from '../storage/blanking.ts'
import { LogFile } from './log-file.ts'
import { Secrets } from './secrets.ts'
import { SettingsFile } from './settings-file.ts'

export { editText, type SettingsEdit, type TextEdit } from './edit-text.ts'
export { projectKey, projectSettings } from './projects.ts'
export { BLANK, HARMLESS_START, isSecretName, Redactor } from './redactor.ts'
export { type Cipher, Keychain, Secrets } from './secrets.ts'
export { describeProblem, SettingsFile } from './settings-file.ts'
export { StreamBlanker } from './stream-blanker.ts'

const BlankKeys = Layer.effect(
  Blanking,
  Effect.map(
    Secrets,
    ({ redactor }): Blank =>
      (data) =>
        redactor.data(data),
  ),
)

export const SettingsLayer = Layer.merge(LogFile, BlankKeys).pipe(
  Layer.provideMerge(Secrets.layer),
  Layer.provideMerge(SettingsFile.layer),
)
