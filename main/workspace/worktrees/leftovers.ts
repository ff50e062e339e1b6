import { existsSync } from 'node:fs'
import { mkdir, readdir, rename, rm } from 'node:fs/promises'
import { dirname } from 'node:path'
import { asUtf8, exactPath, statOf } from '../disk.ts'

/** Files of a closed worktree that no snapshot holds wait here until it comes back. */
export const leftoversOf = (root: string): string => `${root}.leftovers`

/**
 * Every file and link below a folder, by its git path read as Latin-1, since it need not be UTF-8. Also the empty
 * folders of a nested repository, with a final slash: git does not know a repository without them.
 */
async function* filesBelow(
  folder: string,
  skips?: (path: string, names: string[]) => boolean,
  prefix = '',
): AsyncGenerator<string> {
  const entries = await readdir(exactPath(folder, prefix), { withFileTypes: true, encoding: 'buffer' })
  if (
    prefix &&
    skips?.(
      prefix,
      entries.map(({ name }) => name.toString('latin1')),
    )
  )
    return
  if (entries.length === 0 && prefix.includes('/.git/')) yield prefix
  for (const entry of entries) {
    const path = prefix + entry.name.toString('latin1')
    if (entry.isDirectory()) yield* filesBelow(folder, skips, `${path}/`)
    else yield path
  }
}

async function move(path: string, from: string, to: string): Promise<void> {
  const isFolder = path.endsWith('/')
  await mkdir(exactPath(to, isFolder ? path : dirname(path)), { recursive: true })
  if (!isFolder) await rename(exactPath(from, path), exactPath(to, path))
}

/** Installed packages and caches, which a tool makes again. Many tools mark theirs with one of these files. */
const canBeMadeAgain = (path: string, names: string[]): boolean =>
  /(^|\/)(node_modules|__pycache__)\/$/.test(path) || names.includes('CACHEDIR.TAG') || names.includes('pyvenv.cfg')

/**
 * Deletes a folder, but first moves out each file that was written after the time that `safeUntil` gives for it, unless
 * it can be made again.
 */
export async function removeSparing(
  folder: string,
  leftovers: string,
  safeUntil: (path: string) => number,
): Promise<void> {
  for await (const path of filesBelow(folder, canBeMadeAgain)) {
    // The change time, since a file that is moved or unpacked into place keeps an old modification time.
    const written = statOf(exactPath(folder, path))?.ctimeMs ?? Infinity
    if (path !== '.git' && written >= safeUntil(asUtf8(path))) await move(path, folder, leftovers)
  }
  await rm(folder, { recursive: true, force: true, maxRetries: 3 })
}

/** Moves files out of a worktree, until `bringBackLeftovers`. */
export async function putAway(root: string, paths: readonly string[]): Promise<void> {
  for (const path of paths) await move(Buffer.from(path.replace(/\/$/, '')).toString('latin1'), root, leftoversOf(root))
}

export async function bringBackLeftovers(root: string): Promise<void> {
  const leftovers = leftoversOf(root)
  if (!existsSync(leftovers)) return
  for await (const path of filesBelow(leftovers)) await move(path, leftovers, root)
  await rm(leftovers, { recursive: true })
}
