import { Effect, Option, Predicate, Schema, Stream } from 'effect'
import { LARGEST_IMPORT } from '../../../common/history.ts'
import { messageOf, WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import { Cost, Entry, fold, type ItemBody, type SessionControls } from '../../../common/transcript/index.ts'
import { breathe, withinSlice } from '../slices.ts'

const { String, NonEmptyString, Finite, Int, Boolean, Struct, optional } = Schema

const FORMAT = 'weft-session'
const VERSION = 1
const LAST_TIME = Date.UTC(9999, 11, 31)

const Time = Int.check(Schema.isBetween({ minimum: 0, maximum: LAST_TIME }))

/** What travels with a transcript. A preset, a worktree, chosen modes and the agent's binding never do. */
const Described = Struct({
  id: optional(String),
  agent: NonEmptyString,
  title: String,
  renamed: optional(Boolean),
  cwd: NonEmptyString,
  createdAt: Time,
  updatedAt: Time,
  pinned: optional(Boolean),
  archived: optional(Boolean),
  context: optional(Struct({ used: Finite, size: Finite, cost: optional(Cost) })),
})

const Envelope = Struct({ session: Described, entries: Schema.Array(Schema.Unknown) })
const TimedEntry = Struct({ ...Entry.fields, at: Time })

export interface SessionFile {
  readonly session: typeof Described.Type
  readonly entries: readonly Entry[]
}

/** The JSON export, with one entry on each line. */
export function sessionFile(
  { id, agent, title, renamed, project, createdAt, updatedAt, pinned, archived }: SessionRecord,
  { context }: SessionControls,
  batches: Stream.Stream<readonly Entry[], WeftError>,
): Stream.Stream<string, WeftError> {
  const session = { id, agent, title, renamed, cwd: project, createdAt, updatedAt, pinned, archived, context }
  const decode = Schema.decodeUnknownOption(Entry)
  // Decoding puts the fields in the schema's order, so a session gives the same bytes before and after an import.
  const line = (entry: Entry): string =>
    `${entry.seq > 1 ? ',' : ''}\n${JSON.stringify(Option.getOrElse(decode(entry), () => entry))}`
  return Stream.make(
    `{"format":"${FORMAT}","version":${VERSION},\n"session":${JSON.stringify(session)},\n"entries":[`,
  ).pipe(Stream.concat(Stream.map(batches, (batch) => batch.map(line).join(''))), Stream.concat(Stream.make('\n]}\n')))
}

const refusal = (name: string, problem: string): WeftError =>
  new WeftError({ message: `${name} ${problem} Nothing of it was imported.` })

export const tooLarge = (name: string): WeftError =>
  refusal(name, `is larger than the limit of ${LARGEST_IMPORT / 2 ** 20} MiB.`)

const NOT_AN_EXPORT = 'is not a Weft export. Only the JSON from "weft history export --format json" can be imported.'

function parse(name: string, text: string): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    if (text.trim() === '') throw refusal(name, 'is empty. Export the session again.')
    if (!text.trimStart().startsWith('{')) throw refusal(name, NOT_AN_EXPORT)
    throw refusal(name, `is cut short or damaged (${messageOf(error)}). Export the session again.`)
  }
}

function decodeOrRefuse<A>(name: string, place: string, decode: () => A): A {
  try {
    return decode()
  } catch (error) {
    throw refusal(name, `has an invalid ${place}: ${messageOf(error).replace(/\s+/g, ' ').slice(0, 300)}.`)
  }
}

function envelopeOf(name: string, text: string): typeof Envelope.Type {
  if (text.length > LARGEST_IMPORT) throw tooLarge(name)
  const file = parse(name, text)
  if (!Predicate.isObject(file) || file.format !== FORMAT) throw refusal(name, NOT_AN_EXPORT)
  if (Predicate.isNumber(file.version) && file.version > VERSION) {
    throw refusal(
      name,
      `was exported by a newer Weft (format ${file.version}; this one reads up to ${VERSION}). Update Weft.`,
    )
  }
  if (file.version !== VERSION) throw refusal(name, 'has no valid format version.')
  return decodeOrRefuse(name, 'header', () => Schema.decodeUnknownSync(Envelope)(file))
}

/** Reads an untrusted export wholly, before anything is written. */
export const readSessionFile = Effect.fnUntraced(function* (
  name: string,
  text: string,
): Effect.fn.Return<SessionFile, WeftError> {
  const checked = <A>(work: () => A): Effect.Effect<A, WeftError> =>
    Effect.try({
      try: work,
      catch: (error) => (error instanceof WeftError ? error : refusal(name, `is damaged (${messageOf(error)}).`)),
    })
  const { session, entries: unchecked } = yield* checked(() => envelopeOf(name, text))
  const decode = Schema.decodeUnknownSync(TimedEntry)
  const entries: Entry[] = []
  const itemTypes: ItemBody['type'][] = []
  const step = (): boolean => {
    if (entries.length === unchecked.length) return false
    const seq = entries.length + 1
    const entry = decodeOrRefuse(name, `entry ${seq}`, () => decode(unchecked[seq - 1]))
    if (entry.seq !== seq)
      throw refusal(name, `has entry ${entry.seq} where entry ${seq} belongs, so part of it is missing.`)
    const { type } = fold(undefined, entry)
    if (entry.item === itemTypes.length) itemTypes.push(type)
    if (itemTypes[entry.item] !== type)
      throw refusal(name, `has an entry, ${seq}, that does not belong to its item, ${entry.item}.`)
    entries.push(entry)
    return true
  }
  while (yield* checked(() => withinSlice(step))) yield* breathe
  return { session, entries }
})
