/** A pane that serves a session without being its conversation. Its id is `KIND/SESSION`, and `/N` for a terminal. */
export type ToolKind = 'terminal' | 'file'

export const toolPaneId = (kind: ToolKind, sessionId: string, ...rest: string[]): string =>
  [kind, sessionId, ...rest].join('/')

/** Nothing for a conversation, whose pane has its session's id. */
export const toolKindOf = (paneId: string): ToolKind | undefined =>
  (['terminal', 'file'] as const).find((kind) => paneId.startsWith(`${kind}/`))

export const sessionOfPane = (paneId: string): string => (toolKindOf(paneId) ? (paneId.split('/')[1] ?? '') : paneId)

/** What a file's pane shows. */
export interface FileTarget {
  readonly path: string
  readonly line?: number
}
