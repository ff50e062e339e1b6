import { homedir } from 'node:os'
import { join, relative } from 'node:path'
import { Effect } from 'effect'
import { DataFolder } from '../../storage/data-folder.ts'
import { digestOf } from '../snapshots/store.ts'
import type { Worktree } from './rows.ts'

/** Many native builds break on a path with a space, and on macOS the data folder has one. */
export const worktreesFolder = Effect.map(DataFolder, (data) =>
  /\s/.test(data.root) && !/\s/.test(homedir())
    ? join(homedir(), '.weft', digestOf(data.root).slice(0, 6))
    : data.path('worktrees'),
)

/** Where a session works: the place in the worktree that matches the folder that the user chose. */
export const folderIn = ({ root, origin, project }: Worktree): string => join(root, relative(origin, project))
