import { Effect } from 'effect'
import type { TranscriptUpdate } from '../../../common/transcript/index.ts'
import { SessionStore } from '../../history/index.ts'
import { listed } from '../wording.ts'
import { spansIn } from './rows.ts'

export type Notice = Extract<TranscriptUpdate, { kind: 'notice' }>

const RECENT_MS = 24 * 60 * 60 * 1000

/** Tells of each other session that was the last to change one of the files that this span changed. */
export const overlapNotices = Effect.fnUntraced(function* (root: string, spanId: number) {
  const recent = yield* spansIn(root, Date.now() - RECENT_MS)
  const span = recent.find(({ id }) => id === spanId)
  if (!span) return []
  const unclaimed = new Set(span.paths)
  const shared = new Map<string, { paths: string[]; atOnce: boolean }>()
  for (const other of recent.toSorted((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0))) {
    if (other === span) continue
    const paths = other.paths.filter((path) => unclaimed.delete(path))
    if (paths.length === 0 || other.sessionId === span.sessionId) continue
    const found = shared.get(other.sessionId) ?? { paths: [], atOnce: (other.endedAt ?? 0) > span.startedAt }
    shared.set(other.sessionId, { ...found, paths: [...found.paths, ...paths] })
  }

  const sessions = yield* (yield* SessionStore).existing([...shared.keys()])
  return sessions.flatMap(({ id, agent, archived }): Notice[] => {
    const found = shared.get(id)
    if (!found || archived) return []
    return [
      {
        kind: 'notice',
        severity: 'warning',
        // Not its title, which would outlive its deletion here.
        sessionId: id,
        title: `Another session ${found.atOnce ? 'may also have' : 'has also'} changed ${listed(found.paths)}`,
        description: `A session of ${agent} ${found.atOnce ? 'was working in this folder at the same time' : 'works in this folder too'}. Check that neither undid the other's work, or give each a worktree.`,
      },
    ]
  })
})
