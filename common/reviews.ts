/** A remark on a line of a task's changes, which has not yet gone to the task's agent. */
export interface Comment {
  readonly id: string
  readonly path: string
  /** A line that did not change counts as the new side's. */
  readonly side: 'old' | 'new'
  readonly line: number
  /** The line as it read when the comment was made. */
  readonly text: string
  readonly remark: string
  /** The agent that made it. The user's own have none. */
  readonly agent?: string
  /** Its line has since been changed or removed. `line` is then the nearest one. */
  readonly outdated?: boolean
}

/** How far the review of a task has got, as it applies to one diff. */
export interface Review {
  readonly comments: readonly Comment[]
  /** The files that were marked as viewed and have not changed since. */
  readonly viewed: readonly string[]
}

/** The tool of the `weft` MCP server through which a reviewing agent comments. */
export const REVIEW_TOOL = 'comment_on_changes'
