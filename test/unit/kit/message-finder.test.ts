import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MessageFinder } from '../../../main/kit/wire/message-finder.ts'

const line = (fields: object) => JSON.stringify({ jsonrpc: '2.0', ...fields })
const chunk = line({ method: 'session/update', params: { text: 'a' } })
const countIn = (lines: string[], finder = new MessageFinder()) =>
  lines.filter((text) => finder.find(text).message).length

test('a message is found behind any log text, whatever either holds', () => {
  const awkward = fc.string({ unit: fc.constantFrom('{', '}', '"', '\\', 'x', ' ', '{"jsonrpc":"2.0"') })
  const property = fc.property(awkward, awkward, (log, text) => {
    const sent = line({ id: 1, result: { text, jsonrpc: '2.0' } })
    expect(new MessageFinder().find(`${log}.${sent}`)).toEqual({ message: JSON.parse(sent), noise: `${log}.` })
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

test('a message inside a structured log line is not one', () => {
  expect(countIn([`{"level":30,"sent":${chunk}}`, `log {"sent":${chunk}}`, `sent ${chunk} just now`])).toBe(0)
})

test('an agent that logs what it sends, before or after, is heard once for each message', () => {
  const logged = `sending ${chunk}`
  expect(countIn([logged, chunk, logged, chunk])).toBe(2)
  expect(countIn([chunk, logged, chunk, logged])).toBe(2)
  expect(countIn([chunk, chunk, chunk])).toBe(3)
  expect(countIn([logged, logged])).toBe(2)
})

test('the log of an answer of ours is not taken for an answer of the agent', () => {
  const finder = new MessageFinder()
  const answer = line({ id: 2, result: {} })
  finder.noteSent(answer)
  expect(countIn([`received ${answer}`], finder)).toBe(0)
  expect(countIn([answer], finder)).toBe(1)
})
