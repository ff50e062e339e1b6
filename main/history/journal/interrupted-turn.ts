import type { Entry, Part, TranscriptItem } from '../../../common/transcript/index.ts'
import type { Sql } from '../../storage/database.ts'
import { headOf } from './head.ts'
import { firstEntryOf, readPage } from './read.ts'
import { appendBatch, batchesOf } from './write.ts'

function closingParts(item: TranscriptItem, firstPart: () => Part | undefined): Part[] {
  if ((item.type === 'text' || item.type === 'reasoning') && !item.done) {
    const first = firstPart()
    return [{ type: `${item.type}-end`, id: first && 'id' in first ? first.id : '' }]
  }
  if (item.type !== 'tool') return []
  const { toolCallId } = item
  const reason = 'Weft stopped before this call ended.'
  const parts: Part[] = []
  if (item.approval?.state === 'waiting')
    parts.push({ type: 'approval', toolCallId, approval: { state: 'withdrawn', reason } })
  if (item.status === 'running')
    parts.push({ type: 'tool-output-error', toolCallId, errorText: reason, cancelled: true })
  return parts
}

/** Ends the turn that a dead process left open, at the time of its last entry. */
export function closeInterruptedTurn(sql: Sql, sessionId: string): void {
  const head = headOf(sql, sessionId)
  if (head.openTurn === null) return
  const { items } = readPage(sql, head, { count: head.itemCount - head.openTurn })
  const at = items.reduce((latest, { lastAt }) => Math.max(latest, lastAt), 0)
  const closing = items.flatMap((item) =>
    closingParts(item, () => firstEntryOf(sql, head, item.index)?.part).map((part) => ({ item: item.index, part })),
  )
  closing.push({ item: head.itemCount, part: { type: 'finish', id: 'interrupted', finishReason: 'interrupted' } })
  const entries = closing.map(({ item, part }, position): Entry => ({ seq: head.seq + 1 + position, at, item, part }))
  for (const batch of batchesOf(entries)) appendBatch(sql, sessionId, batch)
}
