/** The edit that wrote some lines. */
export interface LineAuthor {
  readonly sessionId: string
  /** The call in the transcript, or the prompt when it is not known which of the turn's calls it was. */
  readonly item: number
  readonly agent: string
  readonly prompt: string
  /** When the prompt was sent. */
  readonly at: number
}

export interface Blame {
  readonly authors: readonly LineAuthor[]
  /** For each line of the file, its place in `authors`. It is null where no agent is known to have written the line. */
  readonly lines: readonly (number | null)[]
}
