import fc from 'fast-check'
import { expect, test } from 'vitest'
import { type Entry, foldAll, type Part, Sequencer } from '../../../common/transcript/index.ts'
import { Feed, type JournalSource } from '../../../renderer/transcript/feed.ts'
import { RowMap, type Span } from '../../../renderer/transcript/row-map.ts'

const indexes = (span: Span) => new RowMap().rowsIn(span)

/** A journal whose pages and entries arrive when the test says, in any order. */
function slowJournal() {
  const sequencer = new Sequencer()
  const entries: Entry[] = []
  const requests: (() => void)[] = []
  const replies: (() => void)[] = []
  let deliver = (_count: number) => {}
  let failure: Error | undefined
  const itemsAt = (seq = entries.length) => foldAll(entries.slice(0, seq))

  const source: JournalSource = {
    page: ({ count, end, seq }) =>
      new Promise((resolve, reject) =>
        requests.push(() => {
          const all = itemsAt(seq)
          const page = { items: all.slice(0, end).slice(-count), itemCount: all.length, seq: seq ?? entries.length }
          replies.push(() => (failure ? reject(failure) : resolve(page)))
        }),
      ),
    watch(after, onEntries) {
      deliver = (count) => onEntries(entries.slice(after(), after() + count))
      return () => (deliver = () => {})
    },
  }
  const reply = () => Promise.resolve(replies.shift()?.())
  return {
    feed: new Feed(source, (publish) => publish()),
    itemsAt,
    append: (part: Part) => void entries.push(sequencer.place(part, 0)),
    read: () => requests.shift()?.(),
    reply,
    deliver: (count: number) => deliver(count),
    failWith: (error?: Error) => (failure = error),
    async settle() {
      let pages = 0
      for (; requests.length + replies.length > 0; pages++) {
        requests.shift()?.()
        await reply()
      }
      deliver(Infinity)
      return pages
    },
  }
}

const output = (call: number, delta: string): Part => ({ type: 'tool-output-delta', toolCallId: String(call), delta })

function journalOf(count: number) {
  const journal = slowJournal()
  for (let call = 0; call < count; call++) journal.append(output(call, 'a'))
  return journal
}

test('no entry is missed or repeated, however pages and entries overtake each other', async () => {
  const step = fc.tuple(fc.constantFrom('append', 'append', 'append', 'read', 'reply', 'deliver', 'scroll'), fc.nat(99))
  const property = fc.asyncProperty(fc.array(step, { maxLength: 150, size: 'max' }), async (steps) => {
    const journal = journalOf(90)
    journal.feed.open()
    for (const [at, [action, number]] of steps.entries()) {
      if (action === 'append') journal.append(output(number, `${at},`))
      else if (action === 'scroll') journal.feed.want({ start: number % 80, end: (number % 80) + 10 }, false)
      else await journal[action](number % 8)
    }
    const all = journal.itemsAt()
    await journal.settle()
    journal.feed.want({ start: 0, end: all.length }, false)
    await journal.settle()
    const { items, itemCount } = journal.feed.store.getState()
    expect(indexes({ start: 0, end: itemCount! }).map((index) => items.get(index))).toEqual(all)
  })
  await fc.assert(property, { seed: 1, numRuns: 150 })
})

test('holds a bounded number of items, however many stream in or are scrolled past', async () => {
  const journal = journalOf(1)
  journal.feed.open()
  await journal.settle()
  for (let call = 1; call < 3000; call++) journal.append(output(call, 'a'))
  await journal.settle()
  for (let start = 2900; start > 1500; start -= 50) {
    journal.feed.want({ start, end: start + 30 }, false)
    await journal.settle()
    const { items } = journal.feed.store.getState()
    expect(items.has(start)).toBe(true)
    expect(items.size).toBeLessThan(450)
  }
})

test('an entry changes its own item and leaves the others as they are', async () => {
  const journal = journalOf(3)
  journal.feed.open()
  await journal.settle()
  const before = journal.feed.store.getState().items
  journal.append(output(1, 'b'))
  await journal.settle()
  const after = journal.feed.store.getState().items
  expect([0, 1, 2].map((index) => before.get(index) === after.get(index))).toEqual([true, false, true])
})

test('many seeks at once read two pages, and show the moment of the last', async () => {
  const journal = journalOf(5)
  for (const delta of 'bcdef') journal.append(output(4, delta))
  journal.feed.seek(10)
  journal.feed.open()
  for (const seq of [1, 9, 3, 7]) journal.feed.seek(seq)
  expect(await journal.settle()).toBe(2)
  expect([...journal.feed.store.getState().items.values()]).toEqual(journal.itemsAt(7))
})

test('a page that fails is reported, and can be tried again', async () => {
  const journal = journalOf(2)
  journal.failWith(new Error('The disk is gone.'))
  journal.feed.open()
  await journal.settle()
  expect(journal.feed.store.getState().error).toBe('The disk is gone.')
  journal.failWith()
  journal.feed.open()
  await journal.settle()
  expect(journal.feed.store.getState()).toEqual({ items: expect.any(Map), routines: new Map(), itemCount: 2 })
})

test('a closed feed streams nothing, keeps what was on screen, and is current once it is opened again', async () => {
  const journal = journalOf(10)
  journal.feed.open()
  await journal.settle()
  journal.feed.want({ start: 8, end: 10 }, true)
  journal.feed.close()
  journal.append(output(9, 'b'))
  journal.append(output(10, 'c'))
  await journal.settle()

  journal.feed.open()
  const held = () => [...journal.feed.store.getState().items.values()]
  expect(held()).toEqual(journal.itemsAt(10).slice(8))
  await journal.settle()
  journal.append(output(10, 'd'))
  await journal.settle()
  expect(held()).toEqual(journal.itemsAt())
})
