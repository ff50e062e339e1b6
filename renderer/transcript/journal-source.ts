import { call, subscribe } from '../connection/index.ts'
import type { JournalSource } from './feed.ts'

const searchPage = 100

export const journalSource = (sessionId: string): JournalSource => ({
  page: (request) => call('journal.page', { sessionId, ...request }),
  watch: (after, onValue, onError) =>
    subscribe('journal.watch', () => ({ sessionId, after: after() }), { onValue, onError }),
})

/** All that the agent said in the turn that ends at item `end`. */
export async function readAnswer(sessionId: string, end: number): Promise<string> {
  const { items } = await call('journal.page', { sessionId, end, count: searchPage })
  const opening = items.findLastIndex(({ type }) => type === 'prompt' || type === 'finish')
  const texts = items.slice(opening + 1).flatMap((item) => (item.type === 'text' ? item.text.trim() : []))
  const first = items[0]?.index ?? 0
  if (opening < 0 && first > 0) texts.unshift(await readAnswer(sessionId, first))
  return texts.filter(Boolean).join('\n\n')
}

/** The index of the nearest prompt before item `from`, or after it. */
export async function findPrompt(
  source: JournalSource,
  from: number,
  step: -1 | 1,
  seq?: number,
): Promise<number | undefined> {
  const { items, itemCount } = await source.page({
    end: step < 0 ? from : from + 1 + searchPage,
    count: searchPage,
    seq,
  })
  const beyond = step < 0 ? items.toReversed() : items.filter(({ index }) => index > from)
  const last = beyond.at(-1)?.index
  const found = beyond.find(({ type }) => type === 'prompt')?.index
  if (found !== undefined || last === undefined || last === (step < 0 ? 0 : itemCount - 1)) return found
  return findPrompt(source, last, step, seq)
}
