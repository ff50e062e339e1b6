import { lstat, mkdir, readFile, realpath, stat, writeFile } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path'
import { messageOf } from '../../../common/errors.ts'
import { type Json, number } from '../wire/json.ts'
import { ErrorCode, type Reply } from '../wire/rpc.ts'
import type { SessionHost } from './host.ts'

class Refusal extends Error {}

const isMissing = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === 'ENOENT'

/** Where a path leads once links are followed, even if its last steps do not exist yet. */
async function resolveLinks(path: string): Promise<string> {
  try {
    return await realpath(path)
  } catch (error) {
    if (!isMissing(error) || dirname(path) === path) throw error
    // A write would follow a dangling link, and a `..` would undo the missing step, to somewhere unchecked.
    const dangling = await lstat(path).then(Boolean, () => false)
    if (dangling || basename(path) === '..') throw new Refusal(`${path} leads through something that does not exist`)
    return join(await resolveLinks(dirname(path)), basename(path))
  }
}

async function holds(folder: string, file: string): Promise<boolean> {
  const root = await realpath(folder).catch(() => undefined)
  if (root === undefined) return false
  const steps = relative(root, file)
  return steps.split(sep)[0] !== '..' && !isAbsolute(steps)
}

/** The regular file, existing or not, that `path` names inside one of `folders`. */
async function confine(folders: readonly string[], path: unknown): Promise<{ file: string; size?: number }> {
  if (typeof path !== 'string' || !isAbsolute(path)) throw new Refusal('The path must be absolute')
  const file = await resolveLinks(path)
  const holding = await Promise.all(folders.map((folder) => holds(folder, file)))
  if (!holding.includes(true)) throw new Refusal(`${path} is outside the session's folder`)
  const stats = await stat(file).catch(() => undefined)
  if (stats && !stats.isFile()) throw new Refusal(`${path} is not a regular file`)
  return { file, size: stats?.size }
}

async function read(
  { profile, link }: SessionHost,
  folders: readonly string[],
  { path, line, limit }: Json,
): Promise<Json> {
  const { file, size } = await confine(folders, path)
  if (size === undefined && profile.dialect.readsMissingFiles) return { content: '' }
  if ((size ?? 0) > link.limits.maxMessageBytes) throw new Refusal(`${file} is too large to send`)
  const text = await readFile(file, 'utf8')
  if (line == null && limit == null) return { content: text }
  const start = Math.max(0, (number(line) ?? 1) - 1)
  return {
    content: text
      .split(/(?<=\n)/)
      .slice(start, start + (number(limit) ?? Infinity))
      .join(''),
  }
}

async function write(folders: readonly string[], { path, content }: Json): Promise<Json> {
  if (typeof content !== 'string') throw new Refusal('The content must be text')
  const { file } = await confine(folders, path)
  await mkdir(dirname(file), { recursive: true })
  await writeFile(file, content)
  return {}
}

export const offersFileMethod = ({ options: { fileSystem } }: SessionHost, method: string): boolean =>
  Boolean(
    (method === 'fs/read_text_file' && fileSystem?.read) || (method === 'fs/write_text_file' && fileSystem?.write),
  )

export async function serveFile(
  host: SessionHost,
  folders: readonly string[],
  method: string,
  params: Json,
): Promise<Reply> {
  try {
    return { result: await (method === 'fs/read_text_file' ? read(host, folders, params) : write(folders, params)) }
  } catch (error) {
    const code =
      error instanceof Refusal ? ErrorCode.invalidParams : isMissing(error) ? ErrorCode.notFound : ErrorCode.internal
    return { error: { code, message: messageOf(error) } }
  }
}
