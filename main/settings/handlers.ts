import { Effect } from 'effect'
import { SettingsContract } from '../../common/contract/settings.ts'
import { WeftError } from '../../common/errors.ts'
import { BLANK } from './redactor.ts'
import { Secrets } from './secrets.ts'
import { SettingsFile } from './settings-file.ts'

/** The window sees secrets blanked. Where it sends one back as it saw it, the file's own value stays. */
function unblank(value: unknown, saved: unknown, blank: (text: string) => string): unknown {
  if (typeof value === 'string' && value.includes(BLANK)) {
    if (typeof saved === 'string' && blank(saved) === value) return saved
    throw new WeftError({ message: `Type the value again in place of ${BLANK}.` })
  }
  if (typeof value !== 'object' || value === null) return value
  const entries = Object.entries(value).map(
    ([key, inner]) => [key, unblank(inner, valueAt(saved, key), blank)] as const,
  )
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries)
}

const valueAt = (parent: unknown, key: string): unknown => (parent as Record<string, unknown> | undefined)?.[key]

export const SettingsHandlers = SettingsContract.toLayer(
  Effect.gen(function* () {
    const file = yield* SettingsFile
    const { redactor } = yield* Secrets
    return {
      'settings.watch': () => file.changes,
      'settings.set': ({ path, value }) =>
        file.update((settings) => {
          const saved = path.reduce<unknown>(valueAt, settings)
          if (value === undefined && saved === undefined) return []
          return [{ path, value: unblank(value, saved, (text) => redactor.text(text)) }]
        }),
    }
  }),
)
