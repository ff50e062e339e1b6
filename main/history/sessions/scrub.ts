import { Effect } from 'effect'
import type { Database, Sql } from '../../storage/database.ts'
import { beginRewrite, continueRewrite } from '../search/search-index.ts'
import { shareLock, withinSlice } from '../slices.ts'

interface Erasure {
  readonly id: number
  readonly stage: 'new' | 'index' | 'file'
  readonly swept: number
}

/** Scrubbing for the latest erasure covers all those before it. */
const latest = (sql: Sql): Erasure | undefined => sql.get('SELECT * FROM erasures ORDER BY id DESC')

function scrubIndex(sql: Sql): void {
  const erasure = latest(sql)
  if (!erasure || erasure.stage === 'file') return
  if (erasure.stage === 'new') beginRewrite(sql)
  const more = withinSlice(() => continueRewrite(sql))
  sql.run('UPDATE erasures SET stage = ? WHERE id = ?', more ? 'index' : 'file', erasure.id)
}

/**
 * Removes what erased sessions have left in the index and in unused parts of the file. It goes in short steps and notes
 * its progress, so any process can go on where another stopped, and deletions in a row share the work.
 */
export const scrub = Effect.fnUntraced(function* (database: Database['Service']) {
  for (let erasure = yield* database.read(latest); erasure; erasure = yield* database.read(latest)) {
    const { id, stage, swept } = erasure
    if (stage !== 'file') yield* database.transaction(scrubIndex)
    else
      yield* database.scrub(swept, (sql, next) => {
        if (next === undefined) sql.run('DELETE FROM erasures WHERE id <= ?', id)
        else sql.run('UPDATE erasures SET swept = max(swept, ?) WHERE id = ?', next, id)
      })
    yield* shareLock
  }
})
