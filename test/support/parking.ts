import { Effect, Layer, ManagedRuntime, Stream } from 'effect'
import { servicesIn } from '../../main/services.ts'
import { parkedSessions, PARKING_TOPIC, ResumingLayer, Sessions } from '../../main/sessions/index.ts'
import { Database } from '../../main/storage/database.ts'
import type { Weft } from './weft.ts'

/** The services of a process that stays, as a window's does. */
export async function stayingProcess(weft: Weft) {
  const runtime = ManagedRuntime.make(Layer.provideMerge(ResumingLayer, servicesIn(weft.data)))
  const run = runtime.runPromise
  const [sessions, database] = await run(Effect.all([Sessions, Database]))
  const parked = database.read(parkedSessions)
  return {
    run,
    sessions,
    parked: () => run(parked),
    /** Starts a session, and gives its id once its first turn has ended. */
    async start(agent: string, text: string) {
      const { id } = await run(sessions.create({ agent, cwd: weft.project }))
      const turnId = await run(sessions.prompt(id, [{ type: 'text', text }]))
      return { id, result: await run(sessions.awaitTurn(id, turnId)) }
    },
    untilParked: () =>
      database.commits(PARKING_TOPIC).pipe(
        Stream.mapEffect(() => parked),
        Stream.flatMap(Stream.fromIterable),
        Stream.take(1),
        Stream.runCollect,
        Effect.map(([first]) => first!),
        run,
      ),
    /** Brings the next try forward to now. */
    skipWait: () =>
      run(
        database.transaction((sql) => sql.run('UPDATE parked_sessions SET until = 0 WHERE until > 0'), PARKING_TOPIC),
      ),
    [Symbol.asyncDispose]: () => runtime.dispose(),
  }
}
