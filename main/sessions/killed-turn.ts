import { Effect } from 'effect'
import { SessionStore, turnRows } from '../history/index.ts'
import { type TurnChanges, Workspace } from '../workspace/index.ts'
import type { Recorder } from './recorder.ts'
import type { RunnerParts } from './turn-context.ts'

export function recordChanges(recorder: Recorder, { files, notices }: TurnChanges): void {
  if (files.length > 0) recorder.add([{ type: 'changes', files }])
  recorder.add(notices.map((update) => ({ type: 'update', update })))
}

/** Lists the files that a turn changed before Weft was killed in it, unless that has been done. The caller holds the lease. */
export const listKilledTurn = Effect.fnUntraced(function* ({ id, recorder }: RunnerParts) {
  const store = yield* SessionStore
  if (!(yield* store.read(turnRows.killedSessions)).includes(id)) return
  yield* store.change(id, (sql) => turnRows.setKilled(sql, id, false))
  recordChanges(recorder, yield* (yield* Workspace).recoverTurn(yield* store.get(id)))
  yield* recorder.flush
}, Effect.uninterruptible)
