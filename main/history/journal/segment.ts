import type { Entry, Part } from '../../../common/transcript/index.ts'
import { packNumbers, packText, unpackNumbers, unpackText } from './packing.ts'

/**
 * The entries that one item has in one slice: a row of the table `runs`. `lead` repeats the end of its earlier text, so
 * that no word is cut in two.
 */
export interface Segment {
  readonly lead: string
  readonly entries: readonly Entry[]
}

export interface SegmentRow {
  readonly id: number
  readonly item: number
  readonly seq: number
  readonly timing: Uint8Array
  readonly parts: string | Uint8Array
}

export const SEGMENT_COLUMNS = 'runs.id, item, runs.seq, timing, parts'

/** These numbers are in people's files: add to them, and never change one. */
const TYPE_CODES: Record<Part['type'], number> = {
  prompt: 0,
  'text-start': 1,
  'text-delta': 2,
  'text-end': 3,
  'reasoning-start': 4,
  'reasoning-delta': 5,
  'reasoning-end': 6,
  'tool-input-start': 7,
  'tool-output-delta': 8,
  finish: 9,
  'tool-input-available': 10,
  'tool-output-partial': 11,
  'tool-output-available': 12,
  'tool-output-error': 13,
  approval: 14,
  update: 15,
  changes: 16,
}
const TYPES = new Map(Object.entries(TYPE_CODES).map(([type, code]) => [code, type]))

/** In `lengths`: the entry is no delta, and its fields are the next in `parts`, or those of the entry before it. */
const OWN_FIELDS = -1
const SAME_FIELDS = -2

type Timing = [types: number[], seqSteps: number[], timeSteps: number[], lengths: number[]]
type Parts = [lead: string, text: string, ...fields: object[]]

const isDelta = (part: Part): part is Extract<Part, { delta: string }> => part.type.endsWith('-delta')
const ownerOf = (part: Part | undefined): string | undefined =>
  part && ('toolCallId' in part ? `tool ${part.toolCallId}` : 'id' in part ? `text ${part.id}` : undefined)

/**
 * Deltas are joined into one string. What tells them apart (type, steps in seq and time, length) goes into columns of
 * small numbers, which compress to about a byte for each delta.
 */
export function encodeSegment(id: number, { lead, entries }: Segment): Pick<SegmentRow, 'timing' | 'parts'> {
  const [types, seqSteps, timeSteps, lengths]: Timing = [[], [], [], []]
  const fields: object[] = []
  let text = ''
  let previous: Entry | undefined
  for (const entry of entries) {
    const { part } = entry
    types.push(TYPE_CODES[part.type])
    seqSteps.push(entry.seq - (previous ?? entry).seq)
    timeSteps.push(entry.at - (previous?.at ?? id))
    const sameOwner = ownerOf(part) === ownerOf(previous?.part)
    if (sameOwner && isDelta(part)) {
      lengths.push(part.delta.length)
      text += part.delta
    } else if (sameOwner && (part.type === 'text-end' || part.type === 'reasoning-end')) {
      lengths.push(SAME_FIELDS)
    } else {
      lengths.push(OWN_FIELDS)
      fields.push({ ...part, type: undefined })
    }
    previous = entry
  }
  return {
    timing: packNumbers(types.concat(seqSteps, timeSteps, lengths)),
    parts: packText(JSON.stringify([lead, text, ...fields])),
  }
}

/** `size` is about how many characters the segment holds. */
export function decodeSegment({ id, item, seq, timing, parts }: SegmentRow): Segment & { readonly size: number } {
  const numbers = unpackNumbers(timing)
  const count = numbers.length / 4
  const [types, seqSteps, timeSteps, lengths] = [0, 1, 2, 3].map((column) =>
    numbers.slice(column * count, (column + 1) * count),
  ) as Timing
  const json = unpackText(parts)
  const [lead, text, ...fields]: Parts = JSON.parse(json)
  let at = id
  let textAt = 0
  let fieldsAt = 0
  let owner: object = {}
  const entries = lengths.map((length, position): Entry => {
    const type = TYPES.get(types[position] ?? -1)
    let part: Part
    if (length === OWN_FIELDS) {
      part = { type, ...fields[fieldsAt++] } as Part
      owner = 'toolCallId' in part ? { toolCallId: part.toolCallId } : 'id' in part ? { id: part.id } : {}
    } else if (length === SAME_FIELDS) part = { type, ...owner } as Part
    else part = { type, ...owner, delta: text.slice(textAt, (textAt += length)) } as Part
    return { seq: (seq += seqSteps[position] ?? 0), at: (at += timeSteps[position] ?? 0), item, part }
  })
  return { lead, entries, size: json.length }
}

export const deltaText = (entries: readonly Entry[]): string =>
  entries.reduce((text, { part }) => (isDelta(part) ? text + part.delta : text), '')

export const isPlan = ({ part }: Entry): boolean => part.type === 'update' && part.update.kind === 'plan'
