import type { Part } from '../../common/transcript/index.ts'
import { type Redactor, StreamBlanker } from '../settings/index.ts'

export interface TimedPart {
  readonly part: Part
  readonly at: number
}

type Delta = Extract<Part, { type: `${string}-delta` }>

const isDelta = (part: Part): part is Delta => part.type.endsWith('-delta')

const streamOf = (part: Part): string | undefined =>
  'toolCallId' in part ? part.toolCallId : 'id' in part ? part.id : undefined

const ENDS_STREAM = new Set<Part['type']>([
  'text-end',
  'reasoning-end',
  'tool-output-partial',
  'tool-output-available',
  'tool-output-error',
])

/** The journal writes, pages and indexes a long text without a stall only when it comes in parts of about this size. */
const SLICE = 128 * 1024

function* slicesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length;) {
    const splitsPair = (text.codePointAt(start + SLICE - 1) ?? 0) > 0xffff
    yield text.slice(start, (start += splitsPair ? SLICE + 1 : SLICE))
  }
}

/** Collects the parts of one frame in the form that the journal keeps: deltas joined, output as its new end, keys blanked. */
export class Frame {
  readonly #redactor: Redactor
  #parts: TimedPart[] = []
  #weight = 0
  readonly #outputs = new Map<string, string>()
  readonly #streams = new Map<string | undefined, { blanker: StreamBlanker; latest: Delta }>()

  constructor(redactor: Redactor) {
    this.#redactor = redactor
  }

  /** Roughly the characters that wait to be taken. */
  get weight(): number {
    return this.#weight
  }

  add(part: Part): void {
    if (part.type === 'tool-output-partial') {
      this.#addOutput(part.toolCallId, part.output, part.delta)
    } else if (part.type === 'tool-output-available' || part.type === 'tool-output-error') {
      const { toolCallId, output = '' } = part
      const whole = part.output === undefined || (!this.#outputs.has(toolCallId) && output.length <= SLICE)
      if (!whole) this.#addOutput(toolCallId, output)
      this.#outputs.delete(toolCallId)
      this.#push(whole ? part : { ...part, output: undefined })
    } else {
      this.#push(part)
    }
  }

  take(): TimedPart[] {
    const taken = this.#parts.flatMap(({ part, at }) => this.#blank(part).map((blanked) => ({ part: blanked, at })))
    this.#parts = []
    this.#weight = 0
    return taken
  }

  #addOutput(toolCallId: string, output: string, knownEnd?: string): void {
    const earlier = this.#outputs.get(toolCallId)
    this.#outputs.set(toolCallId, output)
    let delta =
      knownEnd ?? (earlier !== undefined && output.startsWith(earlier) ? output.slice(earlier.length) : undefined)
    if (delta === undefined) {
      // The output starts afresh.
      this.#push({ type: 'tool-output-partial', toolCallId, output: '' })
      delta = output
    }
    if (delta) this.#push({ type: 'tool-output-delta', toolCallId, delta })
  }

  #push(part: Part): void {
    const last = this.#parts.at(-1)
    this.#weight += isDelta(part) ? part.delta.length : 200 + ('output' in part ? (part.output?.length ?? 0) : 0)
    if (last && isDelta(part) && last.part.type === part.type && streamOf(last.part) === streamOf(part)) {
      this.#parts[this.#parts.length - 1] = { at: last.at, part: { ...part, delta: last.part.delta + part.delta } }
    } else {
      this.#parts.push({ part, at: Date.now() })
    }
  }

  #blank(part: Part): Part[] {
    const id = streamOf(part)
    if (isDelta(part)) {
      const blanker = this.#streams.get(id)?.blanker ?? new StreamBlanker(this.#redactor)
      this.#streams.set(id, { blanker, latest: part })
      return [...slicesOf(blanker.next(part.delta))].map((delta) => ({ ...part, delta }))
    }
    const ended = part.type === 'finish' ? [...this.#streams.keys()] : ENDS_STREAM.has(part.type) ? [id] : []
    return [...ended.flatMap((stream) => this.#end(stream)), this.#redactor.data(part)]
  }

  #end(id: string | undefined): Part[] {
    const stream = this.#streams.get(id)
    this.#streams.delete(id)
    const delta = stream?.blanker.rest()
    return stream && delta ? [{ ...stream.latest, delta }] : []
  }
}
