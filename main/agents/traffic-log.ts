import { stripVTControlCharacters } from 'node:util'
import { Effect, Queue, RcMap, Stream } from 'effect'
import type { TrafficLine, TrafficUpdate } from '../../common/agents.ts'
import { BLANK, HARMLESS_START, isSecretName, type Redactor } from '../settings/index.ts'

const MAX_LINES = 1000
const MAX_LINE_LENGTH = 8192
const REFRESH = '150 millis'
/** A log can take 8 MB, and each session of an outside agent has one. */
const KEPT_UNUSED = '1 hour'

const JSON_STRING = String.raw`"(?:[^"\\]|\\.)*"?`
const MEMBER = new RegExp(String.raw`"([\w-]{1,64})":\s*${JSON_STRING}`, 'g')
const NAMED_VALUE = new RegExp(String.raw`(\{"name":${JSON_STRING},"value":)${JSON_STRING}`, 'g')
const STREAMED = new RegExp(String.raw`"(text|data)":\s*(${JSON_STRING})`, 'g')
const STREAM_IDS = /"(?:sessionId|toolCallId)":\s*"[^"]*"/g

/** Hides what is secret by its place: a member named like a key, and the variables and headers of MCP servers. */
function hideByPlace(text: string, channel: TrafficLine['channel']): string {
  const hidden = text.replace(MEMBER, (member, name: string) =>
    isSecretName(name.replace(/(?<=[a-z])(?=[A-Z])/g, '_')) ? `"${name}":"${BLANK}"` : member,
  )
  return channel === 'sent' ? hidden.replace(NAMED_VALUE, `$1"${BLANK}"`) : hidden
}

/** The latest lines that passed between Weft and an agent. Adding is cheap, since they are rarely looked at. */
export class TrafficLog {
  readonly #ring: TrafficLine[] = []
  readonly #listeners = new Set<() => void>()
  readonly #redactor: Redactor
  /** By stream: the end of its text so far, while that could be the start of a key. */
  readonly #tails = new Map<string, string>()
  #count = 0
  /** The lines before this one have been through `#hideStreamed`, which must see each once, in order. */
  #followed = 0
  #unfinishedStderr = ''

  constructor(redactor: Redactor) {
    this.#redactor = redactor
  }

  add(channel: TrafficLine['channel'], line: string): void {
    // A slice would keep the whole of a long line in memory, so it is copied.
    const text = line.length > MAX_LINE_LENGTH ? Buffer.from(line.slice(0, MAX_LINE_LENGTH)).toString() : line
    const seq = this.#count++
    this.#ring[seq % MAX_LINES] = { seq, at: Date.now(), channel, text, cut: line.length - text.length }
    for (const listener of this.#listeners) listener()
  }

  /** Stderr is kept in whole lines, so that a key which arrives in two pieces is still recognised. */
  addStderr(text: string): void {
    const lines = (this.#unfinishedStderr + text).split(/\r?\n/)
    this.#unfinishedStderr = (lines.pop() ?? '').slice(0, MAX_LINE_LENGTH + 1)
    for (const line of lines.slice(-MAX_LINES)) this.add('stderr', line)
  }

  addStatus(text: string): void {
    if (this.#unfinishedStderr) this.addStderr('\n')
    this.add('status', text)
  }

  /** The kept lines from `seq` on, with secrets hidden. */
  read(seq: number): TrafficUpdate {
    const first = Math.max(0, this.#count - MAX_LINES)
    const kept = this.#ring.toSorted((a, b) => a.seq - b.seq)
    for (const line of kept) if (line.seq >= this.#followed) this.#ring[line.seq % MAX_LINES] = this.#hideStreamed(line)
    this.#followed = this.#count
    const lines = this.#ring.filter((line) => line.seq >= seq).sort((a, b) => a.seq - b.seq)
    return { first, lines: lines.map((line) => this.#hide(line)) }
  }

  /** What is kept now, then what is added. A flood costs the reader one bounded update for each refresh. */
  follow(): Stream.Stream<TrafficUpdate> {
    const wakeUps = Stream.callback<void>(
      (queue) => {
        const wake = (): void => void Queue.offerUnsafe(queue, undefined)
        wake()
        return Effect.acquireRelease(
          Effect.sync(() => this.#listeners.add(wake)),
          () => Effect.sync(() => this.#listeners.delete(wake)),
        )
      },
      { bufferSize: 1, strategy: 'dropping' },
    )
    return wakeUps.pipe(
      Stream.throttle({ cost: () => 1, units: 1, duration: REFRESH }),
      Stream.mapAccum(
        () => 0,
        (next) => [this.#count, [this.read(next)]],
      ),
    )
  }

  /** Hides each piece of an answer or an output that holds part of a key. */
  #hideStreamed(line: TrafficLine): TrafficLine {
    if (line.channel !== 'received') return line
    const text = line.text.replace(STREAMED, (member, name: string, quoted: string) => {
      const stream = `${line.text.match(STREAM_IDS)?.join()} ${name}`
      const tail = this.#tails.get(stream) ?? ''
      const piece = quoted.replace(/^"|"$/g, '')
      const joined = tail + piece
      const undecided = this.#redactor.undecidedTail(joined)
      if (undecided === 0) this.#tails.delete(stream)
      else this.#tails.set(stream, joined.slice(-undecided))
      if (this.#tails.size > MAX_LINES) this.#tails.clear()
      const endsKey = this.#redactor.text(joined) !== tail + this.#redactor.text(piece)
      return endsKey || undecided > HARMLESS_START ? `"${name}":"${BLANK}"` : member
    })
    return { ...line, text }
  }

  #hide(line: TrafficLine): TrafficLine {
    const text = this.#redactor.text(hideByPlace(stripVTControlCharacters(line.text), line.channel))
    const halfKey = line.cut > 0 ? this.#redactor.undecidedTail(text) : 0
    return { ...line, text: text.slice(0, text.length - halfKey), cut: line.cut + halfKey }
  }
}

/** Gives the log with a name. It lasts while a process or an inspector holds it, and for a while after that. */
export const makeTrafficLogs = Effect.fnUntraced(function* (redactor: Redactor) {
  const lookup = (_name: string): Effect.Effect<TrafficLog> => Effect.sync(() => new TrafficLog(redactor))
  const logs = yield* RcMap.make({ lookup, idleTimeToLive: KEPT_UNUSED })
  return (name: string) => RcMap.get(logs, name)
})
