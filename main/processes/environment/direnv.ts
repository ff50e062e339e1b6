import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, Record, Schema, type Scope } from 'effect'
import which from 'which'
import type { WeftError } from '../../../common/errors.ts'
import { foldersUpFrom } from '../../paths.ts'
import type { Variables } from '../plan.ts'
import { runProcess } from '../run.ts'
import type { Boundary } from '../sandbox/boundary.ts'

const TIME_LIMIT_MS = 20_000

/** These load code into programs that Weft runs outside the sandbox, such as the sandbox's own. */
const LOADS_CODE = /^(LD_|DYLD_|GIT_|NODE_OPTIONS$|BASH_ENV$|ENV$|GCONV_PATH$|OPENSSL_|ELECTRON_)/

/** The boundary for a folder's `.envrc`, where an agent may have changed what that loads. */
export type DirenvBoundary = (folder: string) => Effect.Effect<Boundary | undefined, WeftError, Scope.Scope>

const decodeChanges = Schema.decodeEffect(
  Schema.fromJsonString(Schema.Record(Schema.String, Schema.NullOr(Schema.String))),
)

const hasEnvrc = (folder: string): boolean => foldersUpFrom(folder).some((each) => existsSync(join(each, '.envrc')))

/**
 * What a shell with direnv's hook would have after `cd folder`. direnv itself refuses an `.envrc` that the user has not
 * allowed, and returns at once when `current` is its own earlier answer and nothing has changed since.
 */
export const applyDirenv = Effect.fnUntraced(function* (
  atLogin: Variables,
  current: Variables,
  folder: string,
  boundaryFor?: DirenvBoundary,
) {
  if (current.DIRENV_DIR === undefined && !hasEnvrc(folder)) return current
  // The PATH that direnv gave last time can have the project's own folders in it.
  const command = which.sync('direnv', { path: atLogin.PATH, nothrow: true })
  if (!command) return current
  const changes = yield* Effect.gen(function* () {
    const boundary = boundaryFor && (yield* boundaryFor(folder))
    const plan = { purpose: 'tool', name: 'direnv', command, args: ['export', 'json'], boundary } as const
    // The exit status is ignored: a refused .envrc is a failure that still unloads the previous one.
    const { stdout } = yield* runProcess({ ...plan, cwd: folder, env: current })
    const all = yield* decodeChanges(stdout.toString() || '{}')
    return boundary ? Record.filter(all, (_, name) => !LOADS_CODE.test(name)) : all
  }).pipe(
    Effect.scoped,
    Effect.timeout(TIME_LIMIT_MS),
    Effect.orElseSucceed(() => ({})),
  )
  const entries = Object.entries<string | null>({ ...current, ...changes })
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== null))
})
