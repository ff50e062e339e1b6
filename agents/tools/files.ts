import { constants, createReadStream, existsSync, lstatSync, readlinkSync } from 'node:fs'
import { access, mkdir, stat } from 'node:fs/promises'
import { dirname } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import writeFileAtomic from 'write-file-atomic'
import type { Workplace } from './define.ts'

const FILE_LIMIT = 16 * 1024 * 1024

/** The start of a file, which is all of it unless `size` is larger. Devices and pipes, which may never end, are refused. */
export async function readStart(path: string, limit = FILE_LIMIT): Promise<{ bytes: Buffer; size: number }> {
  if (!existsSync(path)) throw new Error(`${path} does not exist.`)
  const stats = await stat(path)
  if (stats.isDirectory()) throw new Error(`${path} is a folder.`)
  if (!stats.isFile()) throw new Error(`${path} is not a regular file.`)
  return { bytes: await buffer(createReadStream(path, { end: limit - 1 })), size: stats.size }
}

export const isBinary = (bytes: Uint8Array): boolean =>
  !getBOMEncoding(bytes)?.startsWith('utf-16') && bytes.subarray(0, 8192).includes(0)

/** UTF-8, or what a byte order mark says. */
export const textOf = (bytes: Uint8Array): string => legacyHookDecode(bytes)

let lastChange: Promise<unknown> = Promise.resolve()

/** Sessions can share a folder. One change at a time keeps each from slipping in between another's check and write. */
export function alone<Result>(change: () => Promise<Result>): Promise<Result> {
  const result = lastChange.then(change)
  lastChange = result.catch(() => {})
  return result
}

/** A file's content, for a tool that is about to replace it. */
export async function readToChange(path: string, { seen }: Workplace): Promise<Buffer> {
  const { bytes, size } = await readStart(path)
  if (size > FILE_LIMIT) throw new Error(`${path} is larger than 16 MB. Change it with a command.`)
  seen.assertUnchanged(path, bytes)
  // Renaming a new file into place would get round a read-only mode.
  await access(path, constants.W_OK)
  return bytes
}

/** A file's content for the diff that the user is shown, unless it is missing, secret or too large for that. */
export async function readToPreview(
  path: string,
  limit: number,
  { seen, isHidden }: Workplace,
): Promise<Buffer | undefined> {
  const file = await readStart(path).catch(() => undefined)
  if (file) seen.noteIfNew(path, file.bytes)
  return file && file.size <= limit && !isHidden(path) ? file.bytes : undefined
}

/** Writes all or nothing, through a symbolic link, and keeps the file's mode. */
export async function save(path: string, bytes: Buffer, { seen }: Workplace): Promise<void> {
  if (!existsSync(path) && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
    throw new Error(`${path} is a link to ${readlinkSync(path)}, which does not exist. Write to that path instead.`)
  await mkdir(dirname(path), { recursive: true })
  await writeFileAtomic(path, bytes)
  seen.note(path, bytes)
}
