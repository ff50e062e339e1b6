import { call, subscribe } from '../connection/index.ts'
import type { JournalSource } from './feed.ts'

export const journalSource = (sessionId: string): JournalSource => ({
  page: (request) => call('journal.page', { sessionId, ...request }),
  watch: (after, onValue, onError) =>
    subscribe('journal.watch', () => ({ sessionId, after: after() }), { onValue, onError }),
})

/** All that the agent said in the turn that ends at item `end`. */
export async function readAnswer(sessionId: string, end: number): Promise<string> {
  const { items } = await call('journal.page', { sessionId, end, count: 200 })
  const opening = items.findLastIndex(({ type }) => type === 'prompt' || type === 'finish')
  const texts = items.slice(opening + 1).flatMap((item) => (item.type === 'text' ? item.text.trim() : []))
  const first = items[0]?.index ?? 0
  if (opening < 0 && first > 0) texts.unshift(await readAnswer(sessionId, first))
  return texts.filter(Boolean).join('\n\n')
}
