export { discardWork } from './actions.ts'
export { useWorktreeChoice, type WorktreeChoice } from './use-worktree-choice.ts'
export { ContinueButton, WorktreeBadge, WorktreeBar } from './WorktreeBar.tsx'
export { WorktreeFields } from './WorktreeFields.tsx'
