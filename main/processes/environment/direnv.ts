import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Effect, Schema } from 'effect'
import type { Variables } from '../plan.ts'
import { runProcess } from '../run.ts'

const TIME_LIMIT_MS = 20_000

const decodeChanges = Schema.decodeEffect(
  Schema.fromJsonString(Schema.Record(Schema.String, Schema.NullOr(Schema.String))),
)

function hasEnvrc(folder: string): boolean {
  return existsSync(join(folder, '.envrc')) || (dirname(folder) !== folder && hasEnvrc(dirname(folder)))
}

/**
 * What a shell with direnv's hook would have after `cd folder`. direnv itself refuses an `.envrc` that the user has not
 * allowed, and returns at once when `current` is its own earlier answer and nothing has changed since.
 */
export const applyDirenv = Effect.fnUntraced(function* (current: Variables, folder: string) {
  if (current.DIRENV_DIR === undefined && !hasEnvrc(folder)) return current
  const plan = { purpose: 'tool', name: 'direnv', command: 'direnv', args: ['export', 'json'] } as const
  // The exit status is ignored: a refused .envrc is a failure that still unloads the previous one.
  const changes = yield* runProcess({ ...plan, cwd: folder, env: current }).pipe(
    Effect.timeout(TIME_LIMIT_MS),
    Effect.flatMap(({ stdout }) => decodeChanges(stdout.toString() || '{}')),
    Effect.orElseSucceed(() => ({})),
  )
  const entries = Object.entries<string | null>({ ...current, ...changes })
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== null))
})
