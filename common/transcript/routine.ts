import { lastLineOf } from '../terminal-text.ts'
import type { ToolKind } from './content.ts'
import type { ItemOf, TranscriptItem } from './items.ts'

/** Items from the first index up to the second. */
export type ItemRange = readonly [start: number, end: number]

/** The routine calls of a finished turn, and the reasoning between them, which the window shows as one line. */
export interface Routine {
  /** The line stands in the place of the first of these items. */
  readonly items: readonly ItemRange[]
  /** When the turn finished. */
  readonly seq: number
  /** Reads count each file once. */
  readonly counts: Partial<Record<ToolKind, number>>
  readonly failed: number
  /** How the last command ended, so that folding does not hide a failure that its exit status missed. */
  readonly last?: { readonly command: string; readonly line: string }
}

/** Fewer calls are as quick to read as the line that would replace them. */
const FEWEST_CALLS = 3
const LONGEST_COMMAND = 300

/** A call stays in view when it changed a file, was refused or broke a rule, has not ended, or has a picture to show. */
const isRoutine = ({ detail, status, approval, content }: ItemOf<'tool'>): boolean =>
  !['edit', 'delete', 'move', 'switch_mode'].includes(detail.kind) &&
  !detail.diffs?.length &&
  (status === 'completed' || status === 'failed') &&
  (approval === undefined || approval.state === 'allowed') &&
  !content?.length

/** Takes a turn's items in order. */
export class RoutineCalls {
  readonly #items: [number, number][] = []
  readonly #counts: Routine['counts'] = {}
  readonly #filesRead = new Set<string>()
  #calls = 0
  #failed = 0
  #lastCommand: number | undefined

  add(item: TranscriptItem): void {
    if (item.type === 'tool' && isRoutine(item)) this.#count(item)
    else if (item.type !== 'reasoning') return
    const last = this.#items.at(-1)
    if (last?.[1] === item.index) last[1]++
    else this.#items.push([item.index, item.index + 1])
  }

  /** `read` gives an item with its output. */
  summary(seq: number, read: (index: number) => TranscriptItem | undefined): Routine | undefined {
    if (this.#calls < FEWEST_CALLS) return undefined
    const call = this.#lastCommand === undefined ? undefined : read(this.#lastCommand)
    const last =
      call?.type === 'tool'
        ? { command: (call.detail.command ?? call.name).slice(0, LONGEST_COMMAND), line: lastLineOf(call.output) }
        : undefined
    return { items: this.#items, seq, counts: this.#counts, failed: this.#failed, last }
  }

  #count({ index, status, exitCode, detail: { kind, locations = [] } }: ItemOf<'tool'>): void {
    this.#calls++
    if (status === 'failed' || exitCode) this.#failed++
    if (kind === 'execute') this.#lastCommand = index
    const known = this.#filesRead.size
    if (kind === 'read') for (const { path } of locations) this.#filesRead.add(path)
    const added = kind === 'read' && locations.length > 0 ? this.#filesRead.size - known : 1
    this.#counts[kind] = (this.#counts[kind] ?? 0) + added
  }
}
