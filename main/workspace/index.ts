import { Layer } from 'effect'
import { FileFinder } from './find-files.ts'
import { Sites } from './sites.ts'
import { Checks } from './tasks/checks.ts'
import { Workspace } from './workspace.ts'
import { Worktrees } from './worktrees/worktrees.ts'

export { abridge, ACCOUNT_LIMIT, accountLine, accountOf } from './account.ts'
export { changesAfter } from './checkpoints/changes.ts'
export { checkpointAt, planRewind, rewind } from './checkpoints/rewind.ts'
export { WORKSPACE_TOPIC } from './checkpoints/rows.ts'
export { findRoot, recentSubjects } from './git/repository.ts'
export { git, type Output as GitOutput } from './git/run.ts'
export { commit, commitPatch, planCommit } from './landing/commit.ts'
export { takeTask, updateFromFolder } from './landing/exchange.ts'
export {
  cleanUp,
  finishLanding,
  landUpdated,
  ownCommitMessage,
  queueFor,
  requireIndependent,
  retarget,
  undoLanding,
} from './landing/finish.ts'
export { keep, unkeep } from './landing/keep.ts'
export { openPullRequest, planPush, push } from './landing/push.ts'
export { refreshWorktree, restoreAfterCheck, targetCommits, type Updated, updateFromTarget } from './landing/update.ts'
export { savedWork } from './saved-work.ts'
export { describeEdits, editsBetween, patchOf, rawEdits } from './snapshots/diff.ts'
export { inStore, type Site } from './snapshots/store.ts'
export type { TurnChanges } from './workspace.ts'
export { watchWorkspace } from './state.ts'
export { changesOf } from './tasks/changes.ts'
export { outcomeOf } from './tasks/checks.ts'
export { revert, sidesOf } from './tasks/file-review.ts'
export { authorSession, filesOfTask, hasMoved, requireIdle, requireWorktree } from './tasks/files.ts'
export { branchesIn, conflictingPairs } from './tasks/foresee.ts'
export { measureTask, upToDate } from './tasks/measure.ts'
export { relocate } from './tasks/relocate.ts'
export {
  authorOf,
  childrenOf,
  currentTasks,
  joinTask,
  type StoredCheck,
  taskOf,
  type TaskRecord,
  tasksBeingLanded,
  updateTask,
} from './tasks/rows.ts'
export { FOLDER } from './tasks/work.ts'
export { listed } from './wording.ts'
export { slugOf } from './worktrees/branch-name.ts'
export { branchOffTask, createTasks, forkTask } from './worktrees/create.ts'
export { folderIn } from './worktrees/location.ts'
export { inspectFolder, proposalFor, rememberPreparation, whyNoGit } from './worktrees/proposal.ts'
export { onDisk, statOf } from './disk.ts'
export { allWorktrees, getWorktree, type Worktree, worktreeOf } from './worktrees/rows.ts'
export { stateOf } from './worktrees/worktrees.ts'
export { Checks, FileFinder, Sites, Workspace, Worktrees }

export const WorkspaceLayer = Layer.merge(Workspace.layer, FileFinder.layer).pipe(
  Layer.provideMerge(Worktrees.layer),
  Layer.provideMerge(Checks.layer),
  Layer.provideMerge(Sites.layer),
)
