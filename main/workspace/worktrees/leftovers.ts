import { existsSync } from 'node:fs'
import { mkdir, readdir, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { statOf } from '../disk.ts'

/** Files of a closed worktree that no snapshot holds wait here until it comes back. */
export const leftoversOf = (root: string): string => `${root}.leftovers`

/** Every file and link below a folder, by its git path. */
async function* filesBelow(folder: string, prefix = ''): AsyncGenerator<string> {
  for (const entry of await readdir(join(folder, prefix), { withFileTypes: true })) {
    if (entry.isDirectory()) yield* filesBelow(folder, `${prefix}${entry.name}/`)
    else yield prefix + entry.name
  }
}

async function move(source: string, target: string): Promise<void> {
  await mkdir(dirname(target), { recursive: true })
  await rename(source, target)
}

/** Deletes a folder, but first moves out each file that was written after the time that `safeUntil` gives for it. */
export async function removeSparing(
  folder: string,
  leftovers: string,
  safeUntil: (path: string) => number,
): Promise<void> {
  for await (const path of filesBelow(folder)) {
    // The change time, since a file that is moved or unpacked into place keeps an old modification time.
    const written = statOf(join(folder, path))?.ctimeMs ?? Infinity
    if (path !== '.git' && written >= safeUntil(path)) await move(join(folder, path), join(leftovers, path))
  }
  await rm(folder, { recursive: true, force: true, maxRetries: 3 })
}

export async function bringBackLeftovers(root: string): Promise<void> {
  const leftovers = leftoversOf(root)
  if (!existsSync(leftovers)) return
  for await (const path of filesBelow(leftovers)) await move(join(leftovers, path), join(root, path))
  await rm(leftovers, { recursive: true })
}
