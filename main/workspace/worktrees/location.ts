import { join, relative } from 'node:path'
import { Effect } from 'effect'
import { DataFolder } from '../../storage/data-folder.ts'
import type { Worktree } from './rows.ts'

export const worktreesFolder = Effect.map(DataFolder, (data) => data.worktrees)

/** Where a session works: the place in the worktree that matches the folder that the user chose. */
export const folderIn = ({ root, origin, project }: Worktree): string => join(root, relative(origin, project))
