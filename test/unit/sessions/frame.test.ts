import fc from 'fast-check'
import { expect, test } from 'vitest'
import { foldAll, type Part, Sequencer } from '../../../common/transcript/index.ts'
import { Frame } from '../../../main/sessions/frame.ts'
import { Redactor } from '../../../main/settings/index.ts'

const KEY = 'sk-ant-0123456789abcdef'

function framesOf(...frames: Part[][]) {
  const redactor = new Redactor()
  redactor.add(KEY)
  const frame = new Frame(redactor)
  return frames.flatMap((parts) => {
    parts.forEach((part) => frame.add(part))
    return frame.take().map(({ part }) => part)
  })
}

function itemsOf(parts: Part[]) {
  const sequencer = new Sequencer()
  return foldAll(parts.map((part) => sequencer.place(part, 0)))
}

const say = (delta: string): Part => ({ type: 'text-delta', id: 't', delta })

test('the deltas of a frame become one part', () => {
  expect(framesOf([say('a'), say('b')], [say('c')])).toEqual([say('ab'), say('c')])
})

test('output that is resent cumulatively is kept once', () => {
  const partial = (output: string, delta: string): Part => ({
    type: 'tool-output-partial',
    toolCallId: 'c',
    output,
    delta,
  })
  const parts = framesOf(
    [partial('one ', 'one ')],
    [partial('one two ', 'two ')],
    [{ type: 'tool-output-available', toolCallId: 'c', output: 'one two three' }],
  )
  expect(JSON.stringify(parts).match(/one/g)).toHaveLength(1)
  expect(itemsOf(parts)).toMatchObject([{ output: 'one two three', status: 'completed' }])
})

test('a long result that replaces earlier output is cut into parts, between characters', () => {
  const output = `x${'😀'.repeat(200_000)}`
  const parts = framesOf([
    { type: 'tool-output-partial', toolCallId: 'c', output: 'working', delta: 'working' },
    { type: 'tool-output-available', toolCallId: 'c', output },
  ])
  expect(Math.max(...parts.map((part) => JSON.stringify(part).length))).toBeLessThan(140_000)
  expect(parts.every((part) => !('delta' in part) || part.delta!.isWellFormed())).toBe(true)
  expect(itemsOf(parts)).toMatchObject([{ output }])
})

test('a key is blanked however the text is cut, and nothing else is lost', () => {
  const words = fc.array(fc.constantFrom(KEY, ' ', 's', 'sk-', 'sk-ant-01', 'text'), { minLength: 1, maxLength: 12 })
  fc.assert(
    fc.property(words, fc.integer({ min: 1, max: 30 }), (pieces, size) => {
      const text = pieces.join('')
      const chunks = text.match(new RegExp(`.{1,${size}}`, 'g'))!
      const [item] = itemsOf(framesOf(...chunks.map((chunk) => [say(chunk)]), [{ type: 'text-end', id: 't' }]))
      const shown = (item as { text: string }).text
      expect(shown).not.toContain(KEY.slice(0, 10))
      const escaped = text.split(KEY).join('(s|sk|sk-)?\\[hidden\\]')
      expect(shown).toMatch(new RegExp(`^${escaped}$`))
    }),
    { seed: 7, numRuns: 500 },
  )
})

test('a key in a tool call or a prompt is blanked', () => {
  const parts = framesOf([
    { type: 'prompt', blocks: [{ type: 'text', text: `use ${KEY}` }] },
    {
      type: 'tool-input-available',
      toolCallId: 'c',
      toolName: 'bash',
      input: { env: [KEY] },
      detail: { kind: 'execute', command: `curl -H ${KEY}` },
    },
  ])
  expect(JSON.stringify(parts).match(/\[hidden\]/g)).toHaveLength(3)
})
