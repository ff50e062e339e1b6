import { existsSync, rmdirSync, unlinkSync } from 'node:fs'
import { mkdir, readdir, rename, rm } from 'node:fs/promises'
import { dirname } from 'node:path'
import { asUtf8, exactPath, statOf } from '../disk.ts'

/** Files of a closed worktree that no snapshot holds wait here until it comes back. */
export const leftoversOf = (root: string): string => `${root}.leftovers`

/** `path` is a git path read as Latin-1, since it need not be UTF-8. With a final slash it is an empty folder. */
async function move(path: string, from: string, to: string): Promise<void> {
  const isFolder = path.endsWith('/')
  await mkdir(exactPath(to, isFolder ? path : dirname(path)), { recursive: true })
  if (!isFolder) await rename(exactPath(from, path), exactPath(to, path))
}

interface Sorting {
  /** Nothing is kept of such a folder. */
  readonly drops: (path: string, names: string[]) => boolean
  readonly keeps: (path: string) => boolean
}

const NOTHING: Sorting = { drops: () => true, keeps: () => false }

/** Deletes a folder, but moves the files that it keeps to `to`. In a large one, `rm` alone takes several times as long. */
async function dissolve(folder: string, to: string, sorting: Sorting): Promise<void> {
  function tryTo(remove: (path: Buffer) => void, path: string): void {
    try {
      remove(exactPath(folder, path))
    } catch {
      // The final `rm` tries again, and says what is wrong.
    }
  }
  async function walk(prefix: string, inherited: Sorting): Promise<void> {
    const entries = await readdir(exactPath(folder, prefix), { withFileTypes: true, encoding: 'buffer' })
    const names = entries.map(({ name }) => name.toString('latin1'))
    const here = prefix && inherited.drops(prefix, names) ? NOTHING : inherited
    // Git does not know a nested repository without its empty folders.
    if (here !== NOTHING && entries.length === 0 && prefix.includes('/.git/')) await move(prefix, folder, to)
    for (const [index, entry] of entries.entries()) {
      const path = prefix + names[index]
      if (entry.isDirectory()) await walk(`${path}/`, here)
      else if (here.keeps(path)) await move(path, folder, to)
      else tryTo(unlinkSync, path)
    }
    tryTo(rmdirSync, prefix)
  }
  await walk('', sorting)
  await rm(folder, { recursive: true, force: true, maxRetries: 3 })
}

/** Installed packages and caches, which a tool makes again. Many tools mark theirs with one of these files. */
const canBeMadeAgain = (path: string, names: string[]): boolean =>
  /(^|\/)(node_modules|__pycache__)\/$/.test(path) || names.includes('CACHEDIR.TAG') || names.includes('pyvenv.cfg')

/** Deletes a folder, but spares each file that was written after its `safeUntil`, unless it can be made again. */
export const removeSparing = (folder: string, leftovers: string, safeUntil: (path: string) => number): Promise<void> =>
  dissolve(folder, leftovers, {
    drops: canBeMadeAgain,
    // The change time, since a file that is moved or unpacked into place keeps an old modification time.
    keeps: (path) =>
      path !== '.git' && (statOf(exactPath(folder, path))?.ctimeMs ?? Infinity) >= safeUntil(asUtf8(path)),
  })

/** Moves files out of a worktree, until `bringBackLeftovers`. */
export async function putAway(root: string, paths: readonly string[]): Promise<void> {
  for (const path of paths) await move(Buffer.from(path.replace(/\/$/, '')).toString('latin1'), root, leftoversOf(root))
}

export async function bringBackLeftovers(root: string): Promise<void> {
  if (existsSync(leftoversOf(root))) await dissolve(leftoversOf(root), root, { drops: () => false, keeps: () => true })
}
