import { Effect, Semaphore } from 'effect'
import { runNode } from '../../processes/index.ts'
import type { Database, Sql } from '../../storage/database.ts'
import { beginRewrite, continueRewrite } from '../search/search-index.ts'
import { shareLock, withinSlice } from '../slices.ts'

interface Erasure {
  readonly id: number
  readonly stage: 'new' | 'index' | 'file'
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

/** Two rewrites at once would only stand in each other's way. */
const oneAtATime = Semaphore.makeUnsafe(1).withPermits(1)

/**
 * Removes what erased sessions have left in the index and in unused parts of the file. It notes its progress, so any
 * process can go on where another stopped, and deletions in a row share the work.
 */
export const scrub = Effect.fnUntraced(
  function* (database: Database['Service']) {
    for (let erasure = yield* database.read(latest); erasure; erasure = yield* database.read(latest)) {
      const { id, stage } = erasure
      if (stage !== 'file') yield* database.transaction(scrubIndex)
      else {
        yield* database.dropCopies
        yield* database.rewrite(runNode)
        yield* database.transaction((sql) => sql.run('DELETE FROM erasures WHERE id <= ?', id))
      }
      yield* shareLock
    }
  },
  (effect) => oneAtATime(effect),
)
