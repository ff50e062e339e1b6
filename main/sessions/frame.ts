import type { Part } from '../../common/transcript/index.ts'
import type { Redactor } from '../settings/index.ts'
import { StreamBlanker } from './stream-blanker.ts'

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
      const { toolCallId, output, delta } = part
      this.#outputs.set(toolCallId, output)
      this.#push(delta === undefined ? part : { type: 'tool-output-delta', toolCallId, delta })
    } else if (part.type === 'tool-output-available' || part.type === 'tool-output-error') {
      const { toolCallId, output } = part
      const earlier = this.#outputs.get(toolCallId)
      this.#outputs.delete(toolCallId)
      if (!earlier || !output?.startsWith(earlier)) return this.#push(part)
      if (output.length > earlier.length)
        this.#push({ type: 'tool-output-delta', toolCallId, delta: output.slice(earlier.length) })
      this.#push({ ...part, output: undefined })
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
      const delta = blanker.next(part.delta)
      return delta ? [{ ...part, delta }] : []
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
