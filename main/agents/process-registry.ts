import { randomUUID } from 'node:crypto'
import { Context, Effect, Fiber, Layer, type Scope } from 'effect'
import { stopLeftovers } from '../kit/index.ts'
import { Database } from '../storage/database.ts'
import { isAlive, ownIdentity, type ProcessIdentity, processIdentity } from '../storage/process-identity.ts'
import type { Variables } from './environment/index.ts'

interface Row extends ProcessIdentity {
  readonly mark: string
  readonly ownerPid: number
  readonly ownerStarted: string
}

interface Registration {
  /** To add to the process's environment. */
  readonly env: Variables
  readonly onSpawn: (pid: number) => void
}

const ORPHAN_GRACE_MS = 500
/** All that an agent starts inherits this variable, and so can be found even after the agent itself has gone. */
const MARK = 'WEFT_PROCESS'

const ownerOf = (row: Row): ProcessIdentity => ({ pid: row.ownerPid, started: row.ownerStarted })

const make = Effect.gen(function* () {
  const database = yield* Database

  // An agent still runs when it cannot be recorded.
  const write = (statement: string, ...values: (string | number)[]): Effect.Effect<void> =>
    Effect.ignore(database.transaction((sql) => sql.run(statement, ...values)))

  const remove = (mark: string): Effect.Effect<void> => write('DELETE FROM processes WHERE mark = ?', mark)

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
    const leftovers = { pid: isAlive(row) ? row.pid : undefined, mark: `${MARK}=${row.mark}`, inUse }
    yield* Effect.promise(() => stopLeftovers(leftovers, ORPHAN_GRACE_MS))
    yield* remove(row.mark)
  })

  // Start-up does not wait for this, but the end of a short command does.
  const reaping = Effect.runFork(Effect.forEach(rows, reap, { concurrency: 4 }))
  yield* Effect.addFinalizer(() => Fiber.await(reaping))

  const register = Effect.gen(function* () {
    const mark = randomUUID()
    yield* Effect.addFinalizer(() => remove(mark))
    const onSpawn = (pid: number): void => {
      const owner = ownIdentity()
      const started = processIdentity(pid)?.started ?? ''
      Effect.runFork(
        write('INSERT INTO processes VALUES (?, ?, ?, ?, ?)', mark, pid, started, owner.pid, owner.started),
      )
    }
    return { env: { [MARK]: mark }, onSpawn }
  })

  return ProcessRegistry.of({ register })
})

/** Keeps the processes that Weft starts in the database, and ends those that a Weft which has died left behind. */
export class ProcessRegistry extends Context.Service<
  ProcessRegistry,
  {
    /** Records one process until the scope closes. Register before acquiring the process, so as to outlast it. */
    readonly register: Effect.Effect<Registration, never, Scope.Scope>
  }
>()('weft/ProcessRegistry') {
  static readonly layer = Layer.effect(ProcessRegistry, make)
}
