export { openProjectChecks } from './ChecksDialog.tsx'
export { savedCheck } from './project-settings.ts'
export { proposesSetUp, useWorktreeChoice, type WorktreeChoice } from './use-worktree-choice.ts'
export { WorktreeFields } from './WorktreeFields.tsx'
