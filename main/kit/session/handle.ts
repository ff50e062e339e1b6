import { Effect, Stream } from 'effect'
import type { AgentPart, PromptBlock } from '../../../common/transcript/index.ts'
import { type CancelUnsettled, type PromptError, type SessionClosed, TurnInProgress, Unsupported } from '../errors.ts'
import { requireFeature } from '../features.ts'
import { EventFolder } from '../translate/events.ts'
import type { TranscriptStreamPart } from '../types/parts.ts'
import type { AcpSessionHandle, AcpSessionSnapshot, PromptOptions } from '../types/session.ts'
import { defined } from '../wire/json.ts'
import { setOption } from './configure.ts'
import type { WireSession } from './session.ts'
import { steer } from './steer.ts'
import type { Turn } from './turn.ts'

function snapshotOf(session: WireSession): AcpSessionSnapshot {
  const { sessionId, sessionKey, cwd, turn, controls } = session
  const activity = turn?.cancelling ? 'cancelling' : 'running'
  return defined({
    sessionId,
    sessionKey,
    cwd,
    state: session.closed ? 'closed' : turn ? activity : 'idle',
    controls: controls.current,
    looseMode: controls.looseMode,
    openCalls: session.translator.calls.openIds,
  })
}

function refusalOf(session: WireSession): PromptError | undefined {
  const ended = session.host.link.closed
  if (ended && ended.reason !== 'closed' && ended.reason !== 'cancel-unsettled') return ended
  if (session.closed) return session.closedError
  const message = 'A turn is already running in this session.'
  return session.turn && new TurnInProgress({ sessionId: session.sessionId, message })
}

function runTurn(
  session: WireSession,
  blocks: readonly PromptBlock[],
  withControls: boolean,
  { cancelAfter }: PromptOptions = {},
): Stream.Stream<TranscriptStreamPart, PromptError> {
  const start = Effect.suspend(() => {
    const refusal = refusalOf(session)
    return refusal ? Effect.fail(refusal) : Effect.succeed(session.startTurn(blocks, withControls))
  })
  const cancel = (turn: Turn, meta?: object): Effect.Effect<unknown> =>
    session.turn === turn ? Effect.promise(() => session.cancel(meta)) : Effect.void
  const leave = (turn: Turn): Effect.Effect<unknown> => {
    turn.queue.abandon()
    return cancel(turn)
  }
  return Stream.unwrap(
    Effect.gen(function* () {
      const turn = yield* Effect.acquireRelease(start, leave)
      if (cancelAfter)
        yield* Effect.forkScoped(
          Effect.flatMap(cancelAfter, (meta) => cancel(turn, meta ?? undefined)),
          { startImmediately: true },
        )
      return turn.queue.stream
    }),
  )
}

async function detach(session: WireSession): Promise<CancelUnsettled | undefined> {
  const unsettled = await session.tryCancel()
  if (unsettled) session.resumeTurn()
  else session.dispose()
  return unsettled
}

/** The public face of a session. */
export function handleOf(session: WireSession): AcpSessionHandle {
  const { sessionId, host } = session
  const folder = new EventFolder()
  const whileOpen = <A, E>(effect: Effect.Effect<A, E>): Effect.Effect<A, E | SessionClosed> =>
    Effect.suspend<A, E | SessionClosed, never>(() => (session.closed ? Effect.fail(session.closedError) : effect))
  // The work is a promise, so it goes on when a permission callback that began it is interrupted by it.
  const settle = (
    work: () => Promise<CancelUnsettled | undefined>,
  ): Effect.Effect<void, SessionClosed | CancelUnsettled> =>
    whileOpen(Effect.flatMap(Effect.promise(work), (unsettled) => (unsettled ? Effect.fail(unsettled) : Effect.void)))

  return {
    sessionId,
    get sessionKey() {
      return session.sessionKey
    },
    snapshot: Effect.sync(() => snapshotOf(session)),
    prompt: (blocks, options) =>
      Stream.mapArray(
        runTurn(session, blocks, true, options),
        (parts) => folder.withEvents(parts) as [TranscriptStreamPart],
      ),
    promptParts: (blocks, options) => runTurn(session, blocks, false, options) as Stream.Stream<AgentPart, PromptError>,
    steer: (blocks) => whileOpen(steer(session, blocks)),
    cancel: () => settle(() => session.cancel()),
    cancelSubagent: (id) =>
      whileOpen(
        Effect.suspend(() => {
          const message = 'This sub-agent is not at work, or cannot be cancelled by itself.'
          return session.cancelSubagent(id)
            ? Effect.void
            : Effect.fail(new Unsupported({ feature: 'cancelSubagent', message }))
        }),
      ),
    detach: () => settle(() => detach(session)),
    close: () => Effect.promise(() => session.close()),
    setOption: (id, value) => whileOpen(setOption(session, id, value)),
    setTitle: (title) =>
      whileOpen(
        requireFeature(host, 'setTitle').pipe(
          Effect.andThen(host.link.request('session/set_title', { sessionId, title })),
          Effect.map((result) => session.receive({ sessionUpdate: 'session_info_update', title, ...result }, 0)),
        ),
      ),
  }
}
