import { isAbsolute, relative } from 'node:path'
import {
  changedFiles,
  type CommandSummary,
  type FileEvent,
  type SessionTotals,
  type TimelineMark,
} from '../../../common/history.ts'
import { oneLine } from '../../../common/one-line.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import { callLabel } from '../../../common/transcript/call-label.ts'
import {
  type Entry,
  fold,
  type ItemOf,
  type PromptBlock,
  textOf,
  type Usage,
} from '../../../common/transcript/index.ts'

const LISTED_COMMANDS = 200
const LONGEST_LINE = 160

export const promptLine = (blocks: readonly PromptBlock[]): string =>
  oneLine(textOf(blocks), LONGEST_LINE) || 'Attachment'

type Tool = ItemOf<'tool'>

function addUsage(total: Usage | undefined, more: Usage): Usage {
  const sum: Record<string, number | undefined> = { ...total }
  for (const [name, count] of Object.entries(more)) if (count !== undefined) sum[name] = (sum[name] ?? 0) + count
  return sum
}

/** What happened in a session, gathered in one pass over its entries without keeping their text. */
export class Digest {
  readonly files: FileEvent[] = []
  readonly #marks = new Map<string, TimelineMark>()
  readonly #root: string
  readonly #openTools = new Map<number, Tool>()
  readonly #commands = new Map<number, CommandSummary>()
  readonly #rejected = new Set<number>()
  #itemCount = 0
  #turns = 0
  #toolCalls = 0
  #workingMs = 0
  #turnStart: number | undefined
  #usage: Usage | undefined
  /** The session's folder is one whose changes Weft measures. */
  #measures = false
  /** Where the present turn's events begin in `files`. */
  #firstOfTurn = 0

  constructor({ cwd }: Pick<SessionRecord, 'cwd'>) {
    this.#root = cwd
  }

  get marks(): TimelineMark[] {
    return [...this.#marks.values()]
  }

  get totals(): SessionTotals {
    const commands = [...this.#commands.values()]
    return {
      turns: this.#turns,
      workingMs: this.#workingMs,
      toolCalls: this.#toolCalls,
      rejected: this.#rejected.size,
      usage: this.#usage,
      files: changedFiles(this.files),
      commandCount: commands.length,
      commands: commands.slice(-LISTED_COMMANDS),
    }
  }

  /** Tells whether the entry can have changed the totals. */
  add(entry: Entry): boolean {
    const { seq, at, item, part } = entry
    const isNew = item >= this.#itemCount
    if (isNew) this.#itemCount = item + 1
    if ('toolCallId' in part) return this.#addToTool(entry, isNew)
    if (part.type === 'prompt') {
      if (!part.midTurn) [this.#turns, this.#turnStart] = [this.#turns + 1, at]
      this.#mark('prompt', entry, promptLine(part.blocks))
    } else if (part.type === 'changes') {
      this.#measures = true
      this.#supersedeEdits(seq)
      for (const { path, from, status, added, removed } of part.files) {
        const names = { path: this.#inProject(path), from: from && this.#inProject(from) }
        this.files.push({ seq, ...names, status, added, removed, measured: true })
      }
    } else if (part.type === 'finish') {
      this.#workingMs += Math.max(0, at - (this.#turnStart ?? at))
      this.#turnStart = undefined
      // A turn whose edits cancel out has no list of changes.
      if (this.#measures && part.finishReason !== 'interrupted') this.#supersedeEdits(seq)
      this.#firstOfTurn = this.files.length
      if (part.usage) this.#usage = addUsage(this.#usage, part.usage)
      if (part.finishReason === 'interrupted') this.#mark('error', entry, 'Interrupted')
      if (part.finishReason === 'error') this.#mark('error', entry, part.failure?.message ?? 'The turn failed')
    } else {
      const update = part.type === 'update' ? part.update : undefined
      if (update?.kind === 'notice' && update.severity === 'error') this.#mark('error', entry, update.title)
      return false
    }
    return true
  }

  #addToTool(entry: Entry, isNew: boolean): boolean {
    const { item, part } = entry
    if (isNew) this.#toolCalls++
    // Output and late news of a call that has ended change nothing here.
    else if (!this.#openTools.has(item) || part.type === 'tool-output-delta' || part.type === 'tool-output-partial')
      return false

    const tool = fold(this.#openTools.get(item), entry) as Tool
    const { status, exitCode, approval, detail } = tool
    const label = callLabel(tool)
    this.#mark('tool', entry, label)
    if (approval?.state === 'rejected') this.#rejected.add(item)
    if (approval && (approval.state !== 'allowed' || approval.by === 'user')) {
      this.#mark('approval', entry, `${label} (${approval.state})`)
    }

    const ran = !this.#rejected.has(item) && approval?.state !== 'waiting' && approval?.state !== 'withdrawn'
    if (detail.command !== undefined && ran)
      this.#commands.set(item, { item, command: oneLine(detail.command, LONGEST_LINE), status, exitCode })
    else this.#commands.delete(item)
    if (status === 'failed' && ran) this.#mark('error', entry, `${label} failed`)
    if (status === 'completed') this.#addEdits(tool)
    if (status === 'running') this.#openTools.set(item, tool)
    else this.#openTools.delete(item)
    return true
  }

  #addEdits({ lastSeq: seq, detail: { kind, diffs = [], locations = [] } }: Tool): void {
    const add = (path: string, status: FileEvent['status']): void =>
      void this.files.push({ seq, path: this.#inProject(path), status, measured: false })
    for (const { path, oldText } of diffs)
      add(path, kind === 'delete' ? 'deleted' : oldText === null ? 'added' : 'modified')
    if (diffs.length > 0 || (kind !== 'edit' && kind !== 'delete')) return
    for (const { path } of locations) add(path, kind === 'edit' ? 'modified' : 'deleted')
  }

  /** Only files in the session's folder are measured. */
  #supersedeEdits(until: number): void {
    for (let at = this.#firstOfTurn; at < this.files.length; at++) {
      const event = this.files[at] as FileEvent
      if (!event.measured && !isAbsolute(event.path)) this.files[at] = { until, ...event }
    }
  }

  /** An item has one mark of each kind, where it first earned it, with the latest label. */
  #mark(kind: TimelineMark['kind'], { seq, item }: Entry, label: string): void {
    const key = `${kind} ${item}`
    this.#marks.set(key, { kind, seq: this.#marks.get(key)?.seq ?? seq, label: oneLine(label) })
  }

  #inProject(path: string): string {
    const inside = isAbsolute(path) ? relative(this.#root, path) : path
    return inside.startsWith('..') ? path : inside.replaceAll('\\', '/')
  }
}
