import { Stream } from 'effect'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { clipEntry, foldClipped, OUTPUT_KEPT } from '../../../common/transcript/clip.ts'
import { type Entry, foldAll, type TranscriptItem } from '../../../common/transcript/index.ts'
import { answer, batches, command, finish, prompt, turn } from './parts.ts'
import { newRecord, scratchHistory } from './store.ts'

const seed = 1

/** What a window holds after being sent these entries. */
function liveView(entries: readonly Entry[]) {
  const items: TranscriptItem[] = []
  for (const entry of entries) items[entry.item] = foldClipped(items[entry.item], clipEntry(entry))
  return items
}

test('any order and chunking of parts folds the same live, from the journal and after a restart', async () => {
  await using scratch = scratchHistory()
  const history = await scratch.open()
  await fc.assert(
    fc.asyncProperty(batches, async (commits) => {
      const all = commits.flat()
      const record = newRecord()
      await history.run(history.sessions.create(record))
      const watched = history.run(
        history.journal.watch(record.id, 0).pipe(Stream.flattenIterable, Stream.take(all.length), Stream.runCollect),
      )
      for (const batch of commits) await history.run(history.journal.append(record.id, batch))

      expect(await watched).toEqual(all)
      expect(await history.run(history.journal.items(record.id))).toEqual(foldAll(all))
      const restarted = await scratch.open()
      expect(await restarted.entries(record.id)).toEqual(all)
      expect((await restarted.run(restarted.journal.page(record.id, { count: 1000 }))).items).toEqual(liveView(all))
      await restarted.close()
    }),
    { seed, numRuns: 30 },
  )
})

test('replay at any position equals what the live view showed after the same parts', async () => {
  await using scratch = scratchHistory()
  const { run, journal, sessions, entries } = await scratch.open()
  await fc.assert(
    fc.asyncProperty(batches, fc.nat(30), fc.nat(30), async (commits, count, end) => {
      const record = newRecord()
      await run(sessions.create(record))
      for (const batch of commits) await run(journal.append(record.id, batch))

      const all = commits.flat()
      for (let seq = 0; seq <= all.length; seq++) {
        const shown = liveView(all.slice(0, seq))
        expect(await run(journal.page(record.id, { count: 1000, seq }))).toEqual({
          items: shown,
          itemCount: shown.length,
          seq,
        })
        if (seq % 5 !== 0) continue
        const earlier = shown.slice(0, end)
        expect((await run(journal.page(record.id, { count, end, seq }))).items).toEqual(
          earlier.slice(Math.max(0, earlier.length - count)),
        )
        expect(await run(journal.plan(record.id, seq))).toEqual(shown.findLast((item) => item.type === 'update'))
        expect(await entries(record.id, seq)).toEqual(all.slice(seq))
      }
    }),
    { seed, numRuns: 20 },
  )
})

test('a page keeps the end of a long output, and any stretch of the whole can be read', async () => {
  await using scratch = scratchHistory()
  const { run, journal, add } = await scratch.open()
  const lines = Array.from({ length: 3000 }, (_, line) => `${line} ${'.'.repeat(500)}\n`)
  const whole = lines.join('')
  const id = await add([prompt('build'), ...command('call', 'make', ...lines), finish])

  const { items } = await run(journal.page(id, { count: 10 }))
  expect(items[1]).toMatchObject({ output: whole.slice(-OUTPUT_KEPT), outputOmitted: whole.length - OUTPUT_KEPT })
  for (const start of [0, 170_000, whole.length - 10]) {
    expect(await run(journal.output(id, 1, start, 400_000))).toBe(whole.slice(start, start + 400_000))
  }
})

test('a watcher is sent a long turn in bounded batches, with nothing missed or repeated', async () => {
  await using scratch = scratchHistory()
  const { run, journal, add } = await scratch.open()
  const id = await add([prompt('count'), ...answer(...Array.from({ length: 14_000 }, (_, n) => `${n} `)), finish])

  const sent = await run(
    journal.watch(id, 4000).pipe(
      Stream.takeUntil((batch) => batch.at(-1)?.part.type === 'finish'),
      Stream.runCollect,
    ),
  )
  expect(sent.flat().map(({ seq }) => seq)).toEqual(Array.from({ length: 10_004 }, (_, n) => 4001 + n))
  expect(Math.max(...sent.map(({ length }) => length))).toBeLessThan(4000)
})

test('commits through another connection reach watchers of the journal and of the session list', async () => {
  await using scratch = scratchHistory()
  const [window, terminal] = [await scratch.open(), await scratch.open()]
  const id = await terminal.add([prompt('hello')])
  const entries = Stream.toAsyncIterable(window.journal.watch(id, 0))[Symbol.asyncIterator]()
  const list = Stream.toAsyncIterable(window.sessions.watchRecent(10))[Symbol.asyncIterator]()
  expect((await entries.next()).value).toHaveLength(1)
  expect((await list.next()).value).toMatchObject({ changed: [{ id }] })

  await terminal.append(id, [finish])
  expect((await entries.next()).value).toMatchObject([{ seq: 2, part: finish }])
  await entries.return?.()
  await terminal.run(terminal.sessions.delete(id))
  expect((await list.next()).value).toEqual({ changed: [], removed: [id] })
  await list.return?.()
})

test('entries that do not follow on are refused, and change nothing', async () => {
  await using scratch = scratchHistory()
  const { run, journal, add, entries } = await scratch.open()
  const id = await add(turn('one', 'two'))
  const before = await entries(id)
  await expect(run(journal.append(id, [{ seq: 2, at: 1, item: 1, part: finish }]))).rejects.toThrow(
    'Another Weft process',
  )
  expect(await entries(id)).toEqual(before)
})

test('earlier prompts come newest first, once each, without those that Weft wrote', async () => {
  await using scratch = scratchHistory()
  const { run, journal, add } = await scratch.open()
  const automatic = { type: 'prompt', blocks: [{ type: 'text', text: 'rejected' }], automatic: true } as const
  const id = await add([...turn('one', '1'), ...turn('two', '2'), automatic, finish, ...turn('one', '1')])
  expect((await run(journal.prompts(id))).map(({ text }) => text)).toEqual(['one', 'two'])
})
