import { Effect, Stream } from 'effect'
import { TestClock } from 'effect/testing'
import { expect, test } from 'vitest'
import { makeTrafficLogs, TrafficLog } from '../../../main/agents/traffic-log.ts'
import { Redactor } from '../../../main/settings/index.ts'

const KEY = 'sk-test-0123456789'

function newLog() {
  const redactor = new Redactor()
  redactor.add(KEY)
  const log = new TrafficLog(redactor)
  return { log, texts: () => log.read(0).lines.map(({ text }) => text) }
}

test('keeps the latest lines in order, and the start of a long one', () => {
  const { log } = newLog()
  for (let index = 0; index < 2500; index++) log.add('received', String(index))
  log.add('received', 'x'.repeat(100_000))
  const { first, lines } = log.read(0)
  expect([first, lines.length, lines[0]!.text]).toEqual([1501, 1000, '1501'])
  expect([lines.at(-1)!.text.length, lines.at(-1)!.cut]).toEqual([8192, 100_000 - 8192])
})

test('hides a known key that arrives in pieces, or is cut in two', () => {
  const { log, texts } = newLog()
  log.addStderr(`using ${KEY.slice(0, 9)}`)
  log.addStderr(`${KEY.slice(9)}\nlast words`)
  log.addStatus('ended')
  log.add('received', '.'.repeat(8192 - 12) + KEY)
  expect(texts()).toEqual(['using [hidden]', 'last words', 'ended', '.'.repeat(8192 - 12)])
})

test('hides a known key that is streamed across messages, between reads and beside another session', () => {
  const { log, texts } = newLog()
  const say = (sessionId: string, text: string) => log.add('received', JSON.stringify({ sessionId, text }))
  say('a', 'It is sk')
  say('a', KEY.slice(2, 9))
  texts()
  say('b', 'Other words')
  say('a', KEY.slice(9))
  say('a', ' and no more')
  const shown = texts().map((line) => JSON.parse(line).text)
  expect(shown).toEqual(['It is sk', '[hidden]', 'Other words', '[hidden]', ' and no more'])
})

test('hides unknown secrets by their place, and leaves token counts', () => {
  const { log, texts } = newLog()
  log.add('sent', JSON.stringify({ env: [{ name: 'DB', value: 'pass"word' }], name: 'files' }))
  log.add('received', JSON.stringify({ accessToken: 'abc', api_key: 'd', inputTokens: 5, text: 'key' }))
  expect(texts().map((text) => JSON.parse(text))).toEqual([
    { env: [{ name: 'DB', value: '[hidden]' }], name: 'files' },
    { accessToken: '[hidden]', api_key: '[hidden]', inputTokens: 5, text: 'key' },
  ])
})

test('a follower gets what is kept, then only what is new', async () => {
  const { log } = newLog()
  log.add('sent', 'before')
  const updates = await log.follow().pipe(
    Stream.tap(() => Effect.sync(() => ['a', 'b'].forEach((text) => log.add('received', text)))),
    Stream.take(2),
    Stream.runCollect,
    Effect.runPromise,
  )
  expect(updates.map(({ lines }) => lines.map(({ text }) => text))).toEqual([['before'], ['a', 'b']])
})

test('a log outlasts a restart of its agent, and is freed an hour after its last use', () =>
  Effect.gen(function* () {
    const logs = yield* makeTrafficLogs(new Redactor())
    const held = yield* logs('running')
    const crashed = yield* Effect.scoped(logs('crashed'))
    yield* TestClock.adjust('59 minutes')
    expect(yield* Effect.scoped(logs('crashed'))).toBe(crashed)
    yield* TestClock.adjust('61 minutes')
    expect(yield* logs('crashed')).not.toBe(crashed)
    expect(yield* logs('running')).toBe(held)
  }).pipe(Effect.scoped, Effect.provide(TestClock.layer()), Effect.runPromise))
