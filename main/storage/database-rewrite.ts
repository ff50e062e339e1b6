import { existsSync, rmSync, statfsSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'
import { explain } from './database-errors.ts'

/** A process and not a thread, because nothing else can stop a running statement of node:sqlite. */
const REWRITER = `
try {
  const database = new (require('node:sqlite').DatabaseSync)(process.argv[1])
  database.exec('PRAGMA busy_timeout = 2000; PRAGMA secure_delete = ON; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)')
  database.close()
} catch ({ message, errcode }) {
  console.log(JSON.stringify({ message, errcode }))
  process.exitCode = 1
}`
/** SQLite builds the new file apart, and then copies it into the write-ahead log. The rest is for other writers. */
const ROOM_NEEDED = 2.2
const LOOK_EVERY_MS = 50

const requestOf = (file: string): string => `${file}.wanted`

/** Stops a rewrite, whichever process began it. */
export function askToGiveWay(file: string): void {
  try {
    writeFileSync(requestOf(file), '', { mode: 0o600 })
  } catch {
    // The caller goes on waiting, and reports the lock if it stays.
  }
}

/** Runs Node in a child process, which an interruption ends. */
export type RunNode = (
  args: readonly string[],
  env: Readonly<Record<string, string>>,
) => Effect.Effect<{ readonly status: number | null; readonly stdout: Buffer }, WeftError>

const vacuumApart = Effect.fnUntraced(function* (file: string, runNode: RunNode) {
  const unfinished = (cause: string): WeftError =>
    new WeftError({ message: `The rewrite of ${file} ${cause}. Weft tries again when idle.` })
  const givingWay = Effect.sleep(LOOK_EVERY_MS).pipe(
    Effect.repeat({ until: () => existsSync(requestOf(file)) }),
    Effect.andThen(Effect.fail(unfinished('gave way to other work'))),
  )
  // The new file is as private as the old, and the system's temporary folder may be too small for it.
  const env = { SQLITE_TMPDIR: dirname(file), TMP: dirname(file) }
  const rewriting = runNode(['--input-type=commonjs', '--eval', REWRITER, file], env)
  const { status, stdout } = yield* Effect.raceFirst(rewriting, givingWay)
  if (status === 0) return
  const said = stdout.toString()
  return yield* said.endsWith('}\n')
    ? explain(file, Object.assign(new Error(), JSON.parse(said)))
    : unfinished('ended early')
})

/**
 * Runs VACUUM on a file with `bytes` in use, without blocking this process. It is one transaction, so stopping it at
 * any moment changes nothing.
 */
export const rewrite = Effect.fnUntraced(function* (file: string, bytes: number, runNode: RunNode) {
  const { bavail, bsize } = yield* Effect.try({
    try: () => {
      rmSync(requestOf(file), { force: true })
      return statfsSync(file)
    },
    catch: (error) => explain(file, error),
  })
  const needed = bytes * ROOM_NEEDED
  if (bavail * bsize < needed) {
    return yield* new WeftError({
      message: `Rewriting ${file} needs ${Math.ceil(needed / 1e6)} MB free on its disk. Free some space.`,
    })
  }
  yield* vacuumApart(file, runNode)
})
