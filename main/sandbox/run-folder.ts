import { createHash } from 'node:crypto'
import { chmodSync, existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Effect } from 'effect'
import { messageOf, WeftError } from '../../common/errors.ts'
import { realPath } from './site.ts'

export const onDisk = <A>(work: () => A): Effect.Effect<A, WeftError> =>
  Effect.try({
    try: work,
    catch: (error) => new WeftError({ message: `The sandbox could not be set up: ${messageOf(error)}` }),
  })

/** A folder in the system's temp that lasts as long as the scope. Its short path leaves room for sockets. */
export const tempFolder = Effect.acquireRelease(
  onDisk(() => realPath(mkdtempSync(join(tmpdir(), 'weft-sb-')))),
  (path) => Effect.promise(() => rm(path, { recursive: true, force: true }).catch(() => {})),
)

export function madeFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 })
  return path
}

/** A file that is named after its contents, and so never changes under a process that was given it. */
export function fileWith(folder: string, text: string, finish?: (path: string) => void): string {
  const path = join(folder, createHash('sha256').update(text).digest('hex').slice(0, 16))
  if (existsSync(path)) return path
  writeFileSync(path, text)
  if (finish) finish(path)
  else chmodSync(path, 0o400)
  return path
}
