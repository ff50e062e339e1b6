import { Schema } from 'effect'
import type { Sought } from './search-text.ts'
import type { SessionRecord } from './sessions.ts'
import type { FileChange, ItemBody, ToolBody, Usage } from './transcript/index.ts'

const { String, Finite, Boolean, optional } = Schema

/** Which sessions a list or a search covers. `from` and `to` are epoch milliseconds, and `to` is not included. */
export const HistoryFilter = Schema.Struct({
  agent: optional(String),
  project: optional(String),
  from: optional(Finite),
  to: optional(Finite),
  pinned: optional(Boolean),
  archived: optional(Boolean),
})
export type HistoryFilter = typeof HistoryFilter.Type

export type ListedSession = Omit<SessionRecord, 'choices'>

/** One line around a match. `marks` holds the start and end of each match in it. */
export interface Snippet {
  readonly text: string
  readonly marks: readonly (readonly [number, number])[]
}

export interface SearchHit {
  readonly session: Pick<SessionRecord, 'id' | 'title' | 'agent' | 'project'>
  readonly item: number
  readonly type: ItemBody['type']
  readonly at: number
  readonly snippet: Snippet
}

/** One match in an item: the `nth`, from 0, in the text that has the key `field`. */
export interface Found {
  readonly sought: Sought
  readonly field: string
  readonly nth: number
  readonly snippet: Snippet
}

export interface FindResult {
  /** The latest matches, in transcript order. `occurrence` counts from 0 within the item. */
  readonly matches: readonly (Omit<Found, 'sought'> & { readonly item: number; readonly occurrence: number })[]
  readonly total: number
}

export interface TimelineMark {
  readonly kind: 'prompt' | 'tool' | 'approval' | 'error'
  readonly seq: number
  readonly label: string
}

export type ChangedFile = Pick<FileChange, 'path' | 'status'> & Partial<Pick<FileChange, 'added' | 'removed'>>

/** A file that a tool call edited, or that was `measured` on disk at the end of a turn. */
export interface FileEvent extends ChangedFile, Pick<FileChange, 'from'> {
  readonly seq: number
  readonly measured: boolean
  /** From this entry on, what was measured takes the place of what the call said. */
  readonly until?: number
}

export interface Timeline {
  readonly seq: number
  readonly marks: readonly TimelineMark[]
  /** Where stepping stops: the last entry before each new item, and the end. */
  readonly steps: readonly number[]
  /** Rising samples: an entry, when it is due in a replay at 1x with idle time skipped, and its time of day. */
  readonly clock: readonly (readonly [seq: number, due: number, at: number])[]
  readonly files: readonly FileEvent[]
  readonly hasPlan: boolean
}

export interface OutlinePrompt {
  readonly item: number
  readonly at: number
  readonly text: string
}

export interface CommandSummary extends Pick<ToolBody, 'status' | 'exitCode'> {
  readonly item: number
  readonly command: string
}

export interface SessionTotals {
  readonly turns: number
  /** Time from prompts to the ends of their turns. */
  readonly workingMs: number
  readonly toolCalls: number
  readonly rejected: number
  /** Missing where the agent reports none. */
  readonly usage?: Usage
  readonly files: readonly ChangedFile[]
  readonly commandCount: number
  /** The latest commands. */
  readonly commands: readonly CommandSummary[]
}

export const ExportFormat = Schema.Literals(['md', 'json', 'html'])
export type ExportFormat = typeof ExportFormat.Type

export interface ImportProgress {
  readonly phase: 'listing' | 'importing' | 'done'
  readonly found: number
  readonly imported: number
  /** Sessions that Weft already has. */
  readonly known: number
  readonly failed: readonly { readonly title: string; readonly message: string }[]
  readonly current?: string
}

type Status = ChangedFile['status']

/** What two changes in a row amount to. A file that was added and deleted again is no change at all. */
function statusAfter(first: Status | undefined, second: Status): Status | undefined {
  if (first === 'added') return second === 'deleted' ? undefined : 'added'
  if (first === 'deleted' && second === 'added') return 'modified'
  return first === 'renamed' && second === 'modified' ? 'renamed' : second
}

/** The files that `events` changed up to `seq`. Line counts add up the turns. */
export function changedFiles(events: readonly FileEvent[], seq = Infinity): ChangedFile[] {
  const files = new Map<string, ChangedFile>()
  for (const event of events) {
    if (event.seq > seq) break
    if (event.until !== undefined && event.until <= seq) continue
    const { path, from = path, added = 0, removed = 0 } = event
    const before = files.get(from)
    if (from !== path) files.delete(from)
    const status = statusAfter(before?.status, event.status)
    const [plus, minus] = [(before?.added ?? 0) + added, (before?.removed ?? 0) + removed]
    const counts =
      event.measured && (status === 'added' ? { added: plus - minus, removed: 0 } : { added: plus, removed: minus })
    if (status) files.set(path, { ...before, path, status, ...counts })
    else files.delete(path)
  }
  return [...files.values()]
}

/** In bytes. */
export const LARGEST_IMPORT = 400 * 2 ** 20
