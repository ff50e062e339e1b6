export const SCROLLBACK_LINES = 10_000

export interface TerminalSize {
  readonly columns: number
  readonly rows: number
}

export type TerminalEvent =
  /** Redraws the scrollback and the screen on an empty terminal of this size. It replaces all that came before. */
  | ({ readonly type: 'screen'; readonly text: string } & TerminalSize)
  | { readonly type: 'output'; readonly text: string }
  | { readonly type: 'exit'; readonly status: number }

/** A command that a session's agent started and that still runs, with all that descends from it. */
export interface RunningCommand {
  readonly sessionId: string
  readonly pid: number
  readonly command: string
  /** The loopback ports on which its servers can be reached, which a sandbox may have had to change. */
  readonly ports: readonly number[]
}
