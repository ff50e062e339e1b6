/** Checkpoints and worktrees. */
export const workspace = ``
