import { tmpdir } from 'node:os'
import { isSecretFile } from '../../../common/secret-files.ts'
import type { ToolKind } from '../../../common/transcript/index.ts'
import { isWithin } from '../../paths.ts'
import { type Disk } from '../files/disk.ts'
import type { Place } from '../files/place.ts'
import { readsFiles } from './actions.ts'

/** The sandbox that a session really runs in. Any sandbox hides secret files and denied paths. */
export interface Enclosure {
  /** It also confines writes and the network, as `auto` needs. */
  readonly confines: boolean
  /** `commands`: the agent's own file tools run outside it. */
  readonly covers: 'agent' | 'commands'
  /** What can be written besides the session's folder, as seen from inside: temp, caches, the agent's state. */
  readonly writable: readonly string[]
  /** Its temp folder, by the path that is the same inside and outside. */
  readonly temp?: string
  /** Whether it hides this path. It shows a secret file that the agent wrote, or a test key. */
  hides(path: string): boolean
}

export type Surroundings = Pick<Place, 'cwd' | 'project' | 'home' | 'worktree'> & { readonly dataFolder?: string }

/** What to assume of a sandbox that has not been started, to say how a request would be judged. */
export const usualEnclosure = (disk: Disk): Enclosure => ({
  confines: true,
  hides: isSecretFile,
  covers: 'commands',
  writable: ['/tmp', tmpdir()].map((folder) => disk.resolve('', folder)),
})

/** A home or project that lies in the temp folder is not writable for that reason, so the nearest folder decides. */
export function canWrite(
  { writable }: Enclosure,
  path: string,
  { home, project, worktree, dataFolder }: Surroundings,
): boolean {
  const [nearest] = [...writable, home, worktree?.original ?? project, dataFolder ?? home]
    .filter((folder) => isWithin(folder, path))
    .sort((a, b) => b.length - a.length)
  return nearest !== undefined && writable.includes(nearest)
}

/** The sandbox has its own of these. */
const PRIVATE_FOLDERS = /^(\/private)?\/(tmp|proc|sys|dev|run|var\/(tmp|folders))(\/|$)/

/** Whether one of the worker's file tools, which are not confined, would do no more than a command could. */
export function matchesSandbox(enclosure: Enclosure, path: string, kind: ToolKind, place: Surroundings): boolean {
  const { home, worktree, dataFolder = home } = place
  if ([worktree?.root, enclosure.temp].some((folder) => folder && isWithin(folder, path))) return true
  if (!readsFiles(kind) || PRIVATE_FOLDERS.test(path) || enclosure.hides(path)) return false
  // A search of a folder could come across what the sandbox hides in it.
  const hiding = kind === 'search' ? [home, dataFolder] : [dataFolder]
  return hiding.every((folder) => !isWithin(folder, path) && !isWithin(path, folder))
}
