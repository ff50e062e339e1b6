import { tmpdir } from 'node:os'
import { type Disk, isInside } from '../files/disk.ts'
import type { Place } from '../files/place.ts'

/** The sandbox that a session really runs in. Any sandbox hides secret files and denied paths. */
export interface Enclosure {
  /** It also confines writes and the network, as `auto` needs. */
  readonly confines: boolean
  /** `commands`: the agent's own file tools run outside it. */
  readonly covers: 'agent' | 'commands'
  /** What can be written besides the session's folder, as seen from inside: temp, caches, the agent's state. */
  readonly writable: readonly string[]
}

export type Surroundings = Pick<Place, 'cwd' | 'project' | 'home' | 'worktree'> & { readonly dataFolder?: string }

/** What to assume of a sandbox that has not been started, to say how a request would be judged. */
export const usualEnclosure = (confines: boolean, disk: Disk): Enclosure => ({
  confines,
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
    .filter((folder) => isInside(folder, path))
    .sort((a, b) => b.length - a.length)
  return nearest !== undefined && writable.includes(nearest)
}
