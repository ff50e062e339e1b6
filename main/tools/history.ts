// These tools give what was said, and never a tool's output, a diff or an attachment. Those may hold the text of a file
// that is hidden from the session that asks.
import { Effect, Schema, Stream } from 'effect'
import { WeftError } from '../../common/errors.ts'
import type { SearchHit } from '../../common/history.ts'
import { textOf, type TranscriptItem } from '../../common/transcript/index.ts'
import { Journal, parseQuery, search, SessionStore } from '../history/index.ts'
import { Database } from '../storage/database.ts'
import { accountLine } from '../workspace/index.ts'
import { defineTool } from './tool.ts'

const HITS_GIVEN = 10
/** Most hits may be in tool output, which is passed over. */
const HITS_EXAMINED = 2000
/** A message up to this long is given whole, and a longer one as the line around its match. */
const WHOLE_MESSAGE = 1000
const PAGE = { items: 200, characters: 20_000 }

const messageOf = (item: TranscriptItem | undefined): string =>
  item?.type === 'prompt' ? textOf(item.blocks) : item?.type === 'text' ? item.text : ''

export const searchHistory = defineTool({
  name: 'search_history',
  description: "Searches the prompts and answers of all agents' sessions in this project, newest first.",
  input: Schema.Struct({ query: Schema.NonEmptyString.annotate({ description: 'Words that must all occur.' }) }),
  asks: 'never',
  readOnly: true,
  optional: true,
  describe: ({ query }) => ({ title: `Search history for ${query}` }),
  run: Effect.fnUntraced(function* ({ query }, { project }) {
    const journal = yield* Journal
    const parsed = parseQuery(query)
    const withText = Effect.fnUntraced(function* ({ session, item, type, at }: SearchHit) {
      const message = messageOf((yield* journal.page(session.id, { count: 1, end: item + 1 })).items[0])
      const snippet = parsed?.match([{ text: message }])
      if (!snippet) return []
      const { id, title, agent } = session
      const text = message.length <= WHOLE_MESSAGE ? message : snippet.text
      return [
        { id, title, agent, item, by: type === 'prompt' ? 'user' : 'agent', at: new Date(at).toISOString(), text },
      ]
    })
    const hits = yield* search(yield* Database, { query, filter: { project }, limit: HITS_EXAMINED }).pipe(
      Stream.flattenIterable,
      Stream.filter(({ type }) => type === 'prompt' || type === 'text'),
      Stream.mapEffect(withText),
      Stream.flattenIterable,
      Stream.take(HITS_GIVEN),
      Stream.runCollect,
    )
    return hits.length > 0 ? { hits } : 'No prompt or answer in this project matches.'
  }),
})

export const readSession = defineTool({
  name: 'read_session',
  description: 'Reads a page of a session of this project, without tool output.',
  input: Schema.Struct({
    id: Schema.NonEmptyString,
    from: Schema.optionalKey(Schema.Int.annotate({ description: 'The first item.' })),
  }),
  asks: 'never',
  readOnly: true,
  optional: true,
  run: Effect.fnUntraced(function* ({ id, from: wanted = 0 }, { project }) {
    const [session] = yield* (yield* SessionStore).existing([id])
    if (session?.project !== project) return yield* new WeftError({ message: `This project has no session ${id}.` })
    const from = Math.max(0, wanted)
    const { items, itemCount } = yield* (yield* Journal).page(id, { count: PAGE.items, end: from + PAGE.items })

    const lines = [`"${session.title}", with ${session.agent}. It has ${itemCount} items.`]
    let room = PAGE.characters
    let next = from
    for (const item of items.filter(({ index }) => index >= from)) {
      const line = accountLine(item.type === 'prompt' ? { ...item, context: undefined } : item)
      if (line && (room -= line.length) < 0) break
      if (line) lines.push(`${item.index}. ${line}`)
      next = item.index + 1
    }
    if (next < itemCount) lines.push(`There is more: read from ${next}.`)
    return lines.join('\n\n')
  }),
})
