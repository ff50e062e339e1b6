import { Layer } from 'effect'
import { FileFinder } from './find-files.ts'
import { Sites } from './sites.ts'
import { Workspace } from './workspace.ts'
import { Worktrees } from './worktrees/worktrees.ts'

export { abridge, ACCOUNT_LIMIT, accountLine, accountOf } from './account.ts'
export { changesOf } from './checkpoints/changes.ts'
export { checkpointAt, planRewind, rewind } from './checkpoints/rewind.ts'
export { commit, commitPatch, planCommit } from './landing/commit.ts'
export { keep } from './landing/keep.ts'
export { openPullRequest, planPush, push } from './landing/push.ts'
export { savedWork } from './saved-work.ts'
export { filesOfSession } from './session-files.ts'
export { patchOf } from './snapshots/diff.ts'
export { watchWorkspace } from './state.ts'
export { listed } from './wording.ts'
export { slugOf } from './worktrees/branch-name.ts'
export { createWorktree, folderIn, forkWorktree } from './worktrees/create.ts'
export { inspectFolder, rememberPreparation } from './worktrees/proposal.ts'
export { joinWorktree, requireWorktree, type Worktree, worktreeOf } from './worktrees/rows.ts'
export { FileFinder, Workspace, Worktrees }

export const WorkspaceLayer = Layer.merge(Workspace.layer, FileFinder.layer).pipe(
  Layer.provideMerge(Worktrees.layer),
  Layer.provideMerge(Sites.layer),
)
