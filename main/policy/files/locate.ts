import { join, relative } from 'node:path'
import type { FileRef } from '../engine/actions.ts'
import { type Disk, isInside } from './disk.ts'
import type { Place } from './place.ts'
import { guardOf } from './protected-files.ts'

/** Where a request is made, and the disk as it is then. */
export interface Scene {
  readonly place: Place
  readonly disk: Disk
}

/** Longer than any path that a system opens. */
export const MAX_PATH = 4096

/** Where these lead depends on the process that opens them. */
export const isPerProcess = (path: string): boolean => /^\/proc\/(thread-)?self\//.test(path)

export const withHome = (path: string, home: string): string => path.replace(/^~(?=$|[\\/])/, () => home)

export function locate(folder: string, written: string, { place, disk }: Scene): FileRef {
  const { cwd, worktree } = place
  const originalOf = (path: string): string | undefined =>
    worktree && isInside(worktree.root, path) ? join(worktree.original, relative(worktree.root, path)) : undefined

  const spellings: string[] = []
  const path = disk.resolve(folder, written, (spelling) => spellings.push(spelling))
  const original = originalOf(path)
  const aliases = spellings.flatMap((spelling) => [spelling, originalOf(spelling) ?? []].flat())
  const guards = [path, ...spellings].map((spelling) => guardOf(spelling, place))
  const guard = guards.includes('secret') ? 'secret' : guards.find(Boolean)
  return {
    path,
    ...(original && { original }),
    ...(aliases.length > 0 && { aliases }),
    ...(!isInside(cwd, path) && { outside: true }),
    ...(guard && { guard }),
  }
}
