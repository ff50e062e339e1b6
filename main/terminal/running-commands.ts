import { Effect, Stream } from 'effect'
import type { RunningCommand } from '../../common/terminal.ts'
import { Agents } from '../agents/index.ts'
import { listSessionCommands, stopProcessTree } from '../processes/index.ts'
import { Sandbox } from '../sandbox/index.ts'

/** Outside Linux a look starts programs, so it is taken less often. */
const LOOK_EVERY_MS = process.platform === 'linux' ? 1500 : 5000
/** Agents run helpers of their own, such as `ps`, which are gone before anyone could read of them. */
const BRIEF_MS = 1000

/** Follows the commands that agents have left running, for as long as a window watches. */
export const makeRunningCommands = Effect.gen(function* () {
  const agents = yield* Agents
  const sandbox = yield* Sandbox
  let latest: readonly RunningCommand[] = []
  let lookedAt = 0

  const look = Effect.promise(async () => {
    const times = [...agents.turnTimes()]
    // Nothing can have started since the last look unless a turn has run.
    if (latest.length === 0 && times.every(([, { last }]) => last < lookedAt)) return latest
    lookedAt = Date.now() - BRIEF_MS
    const firstTurns = new Map(times.map(([sessionId, { first }]) => [sessionId, first]))
    const commands = await listSessionCommands(firstTurns, lookedAt).catch(() => [])
    return (latest = commands.map((command) => ({
      ...command,
      ports: command.ports.map((port) => sandbox.portOutside(command.sessionId, port)),
    })))
  })

  return {
    changes: Stream.tick(LOOK_EVERY_MS).pipe(
      Stream.mapEffect(() => look),
      Stream.changes,
    ),
    /** A pid that is not a listed command, as when that has just ended, is left alone. */
    stop: (pid: number): Effect.Effect<void> =>
      Effect.flatMap(look, (commands) =>
        commands.some((command) => command.pid === pid) ? Effect.promise(() => stopProcessTree(pid)) : Effect.void,
      ),
  }
})
