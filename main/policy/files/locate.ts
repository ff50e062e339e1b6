import { parse } from 'node:path'
import { counterpart, isWithin } from '../../paths.ts'
import type { FileRef } from '../engine/actions.ts'
import { type Disk } from './disk.ts'
import { holdsSecret } from './holds-secret.ts'
import { type Place, worktreeBelow } from './place.ts'
import { guardOf, holdsPower } from './protected-files.ts'

/** Where a request is made, and the disk as it is then. */
export interface Scene {
  readonly place: Place
  readonly disk: Disk
}

/** Longer than any path that a system opens. */
export const MAX_PATH = 4096

const MAY_BE_PUBLIC = /\.(pem|key|npmrc)$/i

/** Where these lead depends on the process that opens them. */
export const isPerProcess = (path: string): boolean => /^\/proc\/(thread-)?self\//.test(path)

const originalOf = (path: string, worktree: Place['worktree']): string | undefined =>
  worktree && counterpart(path, worktree.root, worktree.original)

/** With `clears`, a folder is removed with everything in it, and so is protected for what it holds. */
export function locate(folder: string, written: string, { place, disk }: Scene, clears = false): FileRef {
  const { cwd, worktree } = place
  const spellings: string[] = []
  const path = disk.resolve(folder, written, (spelling) => spellings.push(spelling))
  const outside = !isWithin(cwd, path)
  const original = originalOf(path, worktree)
  // The worktree of another session holds the same denied files as the project.
  const another = worktreeBelow(outside ? parse(path).root : cwd, path, disk)
  const aliases = [
    ...spellings.flatMap((spelling) => [spelling, originalOf(spelling, worktree)]),
    originalOf(path, another),
  ].filter((alias): alias is string => alias !== undefined && alias !== original)
  const guards = [path, ...spellings].map((spelling) => guardOf(spelling, place))
  if (clears && holdsPower(path, place)) guards.push('power')
  // A certificate, or an `.npmrc` without a credential, may be read. A change to it still matters.
  const onlyNamed =
    guards.includes('secret') && MAY_BE_PUBLIC.test(path) && disk.text(path) !== '' && !holdsSecret(path)
  const guard = onlyNamed ? 'power' : guards.includes('secret') ? 'secret' : guards.find(Boolean)
  return {
    path,
    ...(original && { original }),
    ...(aliases.length > 0 && { aliases }),
    ...(outside && { outside }),
    ...(guard && { guard }),
  }
}
