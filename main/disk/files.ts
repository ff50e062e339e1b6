import type { Stats } from 'node:fs'
import { chmod, readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { statOf } from '../workspace/index.ts'

const BLOCK_SIZE = 512

/** Nothing, for a link, or for a folder that has gone or cannot be read. */
export async function pathsIn(folder: string): Promise<string[]> {
  const names = statOf(folder)?.isDirectory() ? await readdir(folder).catch(() => []) : []
  return names.map((name) => join(folder, name))
}

/**
 * Adds up the disk space below `roots`, each file under the nearest of `owners` that holds it. A file with several links
 * counts once, and not at all if one is elsewhere: checkpoints link to the packs of the user's repository.
 */
export async function measure(
  roots: readonly string[],
  owners: readonly string[],
  signal: AbortSignal,
): Promise<ReadonlyMap<string, number>> {
  const sizes = new Map([...roots, ...owners].map((path) => [path, 0]))
  const linksSeen = new Map<number, number>()

  function isLastLink({ ino, nlink }: Stats): boolean {
    if (nlink > 1) linksSeen.set(ino, (linksSeen.get(ino) ?? 0) + 1)
    return (linksSeen.get(ino) ?? 1) === nlink
  }

  async function add(paths: readonly string[], above: string): Promise<void> {
    signal.throwIfAborted()
    for (const path of paths) {
      const stats = statOf(path)
      if (!stats) continue
      const owner = sizes.has(path) ? path : above
      if (stats.isDirectory()) await add(await pathsIn(path), owner)
      else if (isLastLink(stats)) sizes.set(owner, (sizes.get(owner) ?? 0) + stats.blocks * BLOCK_SIZE)
    }
  }

  for (const root of roots) await add([root], root)
  return sizes
}

async function makeWritable(path: string): Promise<void> {
  if (!statOf(path)?.isDirectory()) return
  await chmod(path, 0o700)
  for (const inner of await pathsIn(path)) await makeWritable(inner)
}

/** Deletes a file or a folder, even one whose folders are read-only, as Go's modules are. It follows no link. */
export async function remove(path: string): Promise<void> {
  await makeWritable(path)
  await rm(path, { recursive: true, force: true, maxRetries: 3 })
}
