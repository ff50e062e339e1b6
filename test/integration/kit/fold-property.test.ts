import { once } from 'node:events'
import { PassThrough } from 'node:stream'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import type { Part, TranscriptItem } from '../../../common/transcript/index.ts'
import { type AgentPart, EventFolder } from '../../../main/kit/index.ts'
import { Translator } from '../../../main/kit/translate/translator.ts'
import { LineReader } from '../../../main/kit/wire/line-reader.ts'
import { Frame } from '../../../main/sessions/frame.ts'
import { Redactor } from '../../../main/settings/index.ts'
import { blocks, itemsOf, only } from '../../support/kit.ts'
import { scratchHistory } from '../history/store.ts'

const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\n', 'é', '語', '🧵'), maxLength: 8 })
const toolCallId = fc.constantFrom('a', 'b', 'c')
const content = text.map((value) => ({ type: 'text', text: value }))
const update: fc.Arbitrary<any> = fc.oneof(
  fc.record({
    sessionUpdate: fc.constantFrom('agent_message_chunk', 'agent_thought_chunk'),
    content,
    messageId: fc.constantFrom('m', 'n', null),
  }),
  fc.record(
    {
      sessionUpdate: fc.constantFrom('tool_call', 'tool_call_update'),
      toolCallId,
      title: text,
      kind: fc.constantFrom('execute', 'edit'),
      status: fc.constantFrom('pending', 'in_progress', 'completed', 'failed'),
      rawInput: fc.record({ command: text }),
      content: content.map((block) => [{ type: 'content', content: block }]),
    },
    { requiredKeys: ['sessionUpdate', 'toolCallId'] },
  ),
  fc.record({
    sessionUpdate: fc.constant('tool_call_update'),
    toolCallId,
    _meta: fc.record({ terminal_output_delta: fc.record({ data: text }) }),
  }),
  fc.record({
    sessionUpdate: fc.constantFrom('plan', 'notice', 'unheard_of'),
    title: text,
    entries: fc.array(fc.record({ content: text }), { maxLength: 2 }),
  }),
)
const turns = fc.array(
  fc.record({
    updates: fc.array(update, { maxLength: 25, size: 'max' }),
    stopReason: fc.constantFrom('end_turn', 'cancelled'),
  }),
  { minLength: 1, maxLength: 3 },
)
const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 7 })

function cut<Whole extends { length: number; slice(start: number, end: number): any }>(whole: Whole, by: number[]) {
  const pieces: Whole[] = []
  for (let start = 0; start < whole.length;) pieces.push(whole.slice(start, (start += by[pieces.length % by.length]!)))
  return pieces
}

/** The same updates with their text in other pieces, even halves of a character, and read in other pieces of bytes. */
async function rechunked(updates: any[], by: number[]) {
  const split = updates.flatMap((one) =>
    one.content?.text
      ? cut(one.content.text, by).map((piece) => ({ ...one, content: { type: 'text', text: piece } }))
      : [one],
  )
  const pipe = new PassThrough()
  const read: any[] = []
  new LineReader(pipe, {
    maxLineBytes: 2 ** 20,
    onLine: (line) => read.push(JSON.parse(line)),
    onOverflow: expect.unreachable,
  })
  for (const bytes of cut(Buffer.from(split.map((one) => JSON.stringify(one)).join('\r\n')), by)) pipe.write(bytes)
  await once(pipe.end(), 'end')
  return read
}

function translate(script: { updates: any[]; stopReason: string }[]) {
  const parts: AgentPart[] = []
  const translator = new Translator({}, '/project', (part) => parts.push(part))
  for (const { updates, stopReason } of script) {
    parts.push({ type: 'prompt', blocks: blocks('Go') })
    translator.startTurn()
    for (const one of updates) translator.apply(one)
    translator.finishTurn({ stopReason })
  }
  translator.close()
  return parts
}

const bodies = (items: readonly TranscriptItem[]) =>
  items.map(({ seq: _seq, lastSeq: _lastSeq, at: _at, lastAt: _lastAt, ...body }) =>
    JSON.parse(JSON.stringify(body, (key, value) => (key === 'startedAt' ? 'a time' : value))),
  )

test('any order and chunking of updates folds to one transcript: live, from the journal and after a restart', async () => {
  await using scratch = scratchHistory()
  const history = await scratch.open()
  const stored = new Map<string, unknown>()
  await fc.assert(
    fc.asyncProperty(turns, sizes, async (script, by) => {
      const expected = bodies(itemsOf(translate(script)))
      const parts = translate(
        await Promise.all(script.map(async (one) => ({ ...one, updates: await rechunked(one.updates, by) }))),
      )
      expect(bodies(itemsOf(parts))).toEqual(expected)

      const frame = new Frame(new Redactor())
      const recorded: Part[] = cut(parts, by).flatMap((batch) => {
        for (const part of batch) frame.add(part)
        return frame.take().map(({ part }) => part)
      })
      const id = await history.add(recorded)
      expect(bodies(await history.run(history.journal.items(id)))).toEqual(expected)
      stored.set(id, expected)
    }),
    { seed: 4, numRuns: 150 },
  )

  await history.close()
  const restarted = await scratch.open()
  for (const [id, expected] of stored)
    expect(bodies(await restarted.run(restarted.journal.items(id)))).toEqual(expected)
})

test('whatever the updates, all that starts ends, and the events tell the same story as the fold', () => {
  fc.assert(
    fc.property(turns, (script) => {
      const parts = translate(script)
      const items = itemsOf(parts)
      expect(
        items.filter((item) => ('done' in item && !item.done) || ('status' in item && item.status === 'running')),
      ).toEqual([])
      const folder = new EventFolder()
      const events = parts.flatMap((part) => folder.fold(part))
      expect(events.flatMap((event) => (event.type === 'text' ? [event.text] : []))).toEqual(
        only('text', items).map((item) => item.text),
      )
      for (const type of ['tool_call', 'tool_result'])
        expect(events.filter((event) => event.type === type)).toHaveLength(only('tool', items).length)
    }),
    { seed: 4, numRuns: 500 },
  )
})
