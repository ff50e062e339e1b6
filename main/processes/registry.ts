import { Effect, Fiber } from 'effect'
import { Database } from '../storage/database.ts'
import { stopLeftovers } from './system/leftovers.ts'
import { identify, isAlive, type ProcessIdentity } from './system/process-identity.ts'

interface Row extends ProcessIdentity {
  readonly mark: string
  readonly ownerPid: number
  readonly ownerStarted: string
}

export interface Registry {
  /** Comes before the child starts, so that there is no moment at which a kill would leave it unknown. */
  add(mark: string): Effect.Effect<void>
  /** The pid finds a child that has cleared its environment, or whose environment the system does not show. */
  setPid(mark: string, pid: number): Effect.Effect<void>
  remove(mark: string): Effect.Effect<void>
}

const ORPHAN_GRACE_MS = 500
/** All that a child starts inherits this variable, and so can be found even after the child itself has gone. */
export const MARK = 'WEFT_PROCESS'

const ownerOf = (row: Row): ProcessIdentity => ({ pid: row.ownerPid, started: row.ownerStarted })

/** Keeps Weft's children in the database. Opening it ends those that a Weft which has died left behind. */
export const openRegistry = Effect.gen(function* () {
  const database = yield* Database
  const own = identify(process.pid)

  // A process still runs when it cannot be recorded.
  const write = (statement: string, ...values: (string | number)[]): Effect.Effect<void> =>
    Effect.ignore(database.transaction((sql) => sql.run(statement, ...values)))

  const remove = (mark: string): Effect.Effect<void> => write('DELETE FROM processes WHERE mark = ?', mark)

  const add = Effect.fnUntraced(function* (mark: string) {
    const owner = yield* Effect.promise(() => own)
    if (owner) yield* write("INSERT INTO processes VALUES (?, 0, '', ?, ?)", mark, owner.pid, owner.started)
  })

  const setPid = Effect.fnUntraced(function* (mark: string, pid: number) {
    const child = yield* Effect.promise(() => identify(pid))
    if (child) yield* write('UPDATE processes SET pid = ?, started = ? WHERE mark = ?', pid, child.started, mark)
  })

  const rows = yield* database.read((sql) =>
    sql.all<Row>('SELECT mark, pid, started, owner_pid AS ownerPid, owner_started AS ownerStarted FROM processes'),
  )

  const reap = Effect.fnUntraced(function* (row: Row) {
    // A Weft that one of these processes started must not end itself.
    if (isAlive(ownerOf(row)) || process.env[MARK] === row.mark) return
    const inUse = rows
      .map(ownerOf)
      .filter(isAlive)
      .map(({ pid }) => pid)
    const leftovers = { pid: row.pid > 0 && isAlive(row) ? row.pid : undefined, mark: `${MARK}=${row.mark}`, inUse }
    yield* Effect.promise(() => stopLeftovers(leftovers, ORPHAN_GRACE_MS))
    yield* Effect.logInfo(`Stopped what was left of process ${row.pid}, whose Weft had died`)
    yield* remove(row.mark)
  })

  // Start-up does not wait for this, but the end of a short command does.
  const reaping = yield* Effect.forkDetach(Effect.forEach(rows, reap, { concurrency: 4 }), { startImmediately: true })
  yield* Effect.addFinalizer(() => Fiber.await(reaping))

  return { add, setPid, remove } satisfies Registry
})
