import { Cause, Deferred, Effect, Exit, Latch, Scope, Semaphore } from 'effect'
import { failureOf, messageOf, WeftError } from '../../common/errors.ts'
import { type PromptBlock, textOf } from '../../common/transcript/index.ts'
import type { AcceptedPrompt, TurnResult } from '../../common/turns.ts'
import { noteRows, type Prompt, SessionStore, type Turn, turnRows } from '../history/index.ts'
import type { Sql } from '../storage/database.ts'
import { type AgentLink, makeAgentLink } from './agent-link.ts'
import { makeGate } from './gate.ts'
import { listKilledTurn } from './killed-turn.ts'
import { LiveState } from './live-state.ts'
import { makeQuestions } from './questions.ts'
import { makeRecorder } from './recorder.ts'
import { runTurn } from './turn.ts'
import {
  type ActiveTurn,
  ownPrompt,
  type RunnerParts,
  STOPPED_EARLY,
  type StopReason,
  type TurnEvent,
} from './turn-context.ts'
import { publishWaiting } from './waiting.ts'

type Result<A> = Effect.Effect<A, WeftError>

const GO_ON = 'The last turn ended early. Go on from where you were.'

/** Runs the turns of one session in this process, one at a time. It holds the lease until none is left. */
export interface SessionRunner extends RunnerParts {
  readonly link: AgentLink
  enqueue(prompt: Prompt): Result<AcceptedPrompt>
  sendNow(turnId: string): Result<void>
  readonly resumeQueue: Result<void>
  retry(goOn?: string): Result<string>
  readonly listKilledTurn: Result<void>
  restartAgent(explanation: string, kill?: Effect.Effect<void>): Result<void>
  /** Holds the queue, and asks the running turn to end. */
  stop(reason: StopReason): Effect.Effect<void>
  readonly idle: Effect.Effect<void>
}

interface Listeners {
  readonly onChange: () => void
  readonly onTurn: (event: TurnEvent) => void
}

function errorOf(cause: Cause.Cause<WeftError>): WeftError {
  const error = Cause.squash(cause)
  return error instanceof WeftError ? error : new WeftError({ message: messageOf(error), detail: Cause.pretty(cause) })
}

export const makeRunner = Effect.fnUntraced(function* (id: string, { onChange, onTurn }: Listeners) {
  const scope = yield* Effect.scope
  const store = yield* SessionStore
  const services = yield* Effect.context<Effect.Services<ReturnType<typeof runTurn>>>()
  /** Queueing, stopping, and going on to the next turn never overlap. */
  const exclusively = (yield* Semaphore.make(1)).withPermits(1)
  const idle = yield* Latch.make(true)
  const onWaiting = yield* publishWaiting(id)
  const state: LiveState = new LiveState(() => {
    onWaiting(state.now)
    onChange()
  })
  const recorder = yield* makeRecorder(id)
  /** The stored prompts have keys blanked. The agent gets them as they were typed, for as long as this process lives. */
  const asTyped = new Map<string, readonly PromptBlock[]>()
  let active: ActiveTurn | undefined

  const change = <A>(body: (sql: Sql) => A): Result<A> => store.change(id, body)

  function add(sql: Sql, prompt: Prompt, urgent = false): string {
    const turnId = crypto.randomUUID()
    asTyped.set(turnId, prompt.blocks)
    turnRows.addTurn(sql, id, { ...prompt, id: turnId }, urgent)
    return turnId
  }

  function take(sql: Sql, which: 'next' | 'urgent'): Turn | undefined {
    const turn = turnRows.takeTurn(sql, id, which)
    return turn && { ...turn, blocks: asTyped.get(turn.id) ?? turn.blocks }
  }

  /** Sends a prompt of Weft's own into the running turn. */
  const interject = (text: string): Result<void> =>
    Effect.map(
      submit((sql) => add(sql, ownPrompt(text), true)),
      () => active?.sendUrgent?.(),
    )

  const gate = yield* makeGate(id, recorder, interject)
  const parts: RunnerParts = { id, state, recorder, gate, questions: makeQuestions(state) }
  const link = yield* makeAgentLink(parts)
  const takeUrgent = change((sql) => take(sql, 'urgent'))

  /** The turn could not start, or the journal could not be written. */
  function giveUp({ turn, stop }: ActiveTurn, error: WeftError): Result<void> {
    const failure = failureOf(error)
    const stopped = Deferred.isDoneUnsafe(stop)
    const result: TurnResult = stopped ? { outcome: 'stopped' } : { outcome: 'failed', failure, refused: false }
    if (!stopped) state.set({ problem: failure })
    return change((sql) => {
      turnRows.endTurns(sql, id, result)
      turnRows.holdStarting(sql, turn.id, failure)
      // A stop has held the queue already, and what was typed since is meant to go next.
      if (!stopped) turnRows.holdQueue(sql, id)
    }).pipe(Effect.andThen(Effect.logWarning(`The turn did not run: ${failure.message}`)))
  }

  function begin(turn: Turn): ActiveTurn {
    state.set({ phase: 'starting', problem: undefined })
    return (active = { turn, stop: Deferred.makeUnsafe(), takeUrgent, onTurn })
  }

  const rest = Effect.fnUntraced(function* (lease: Scope.Closeable) {
    yield* Scope.close(lease, Exit.void)
    active = undefined
    state.set({ phase: 'idle' })
    idle.openUnsafe()
  })

  const nextOrRest = Effect.fnUntraced(function* (lease: Scope.Closeable) {
    const turn = yield* change((sql) => {
      const waiting = new Set(turnRows.queueOf(sql, id).map((queued) => queued.id))
      for (const turnId of asTyped.keys()) if (!waiting.has(turnId)) asTyped.delete(turnId)
      const next = take(sql, 'next')
      // A turn that an urgent prompt was to carry on is still open, if Stop held that prompt.
      if (!next) turnRows.endTurns(sql, id, { outcome: 'stopped' })
      return next
    })
    if (!turn) yield* rest(lease)
    return turn && begin(turn)
  }, exclusively)

  const work = Effect.fnUntraced(
    function* (first: ActiveTurn, lease: Scope.Closeable) {
      for (let next: ActiveTurn | undefined = first; next; next = yield* nextOrRest(lease)) {
        const current: ActiveTurn = next
        yield* runTurn(parts, link, current).pipe(
          Effect.catchCause((cause) => giveUp(current, errorOf(cause))),
          Effect.annotateLogs({ session: id, turn: current.turn.id }),
        )
      }
    },
    (effect, _first, lease) =>
      Effect.catchCause(effect, (cause) => {
        state.set({ problem: state.now.problem ?? failureOf(errorOf(cause)) })
        return exclusively(rest(lease))
      }),
    Effect.provide(services),
  )

  /** Changes the queue under the lease, and starts on it if no turn is running. */
  const submit: <A>(body: (sql: Sql) => A) => Result<A> = Effect.fnUntraced(
    function* <A>(body: (sql: Sql) => A) {
      if (active) return yield* change(body)
      const lease = yield* Scope.fork(scope)
      const [result, first] = yield* Scope.provide(recorder.hold, lease).pipe(
        Effect.andThen(change((sql) => [body(sql), take(sql, 'next')] as const)),
        Effect.onError(() => Scope.close(lease, Exit.void)),
      )
      if (!first) return yield* Effect.as(Scope.close(lease, Exit.void), result)
      idle.closeUnsafe()
      yield* Effect.forkIn(work(begin(first), lease), scope)
      return result
    },
    Effect.uninterruptible,
    exclusively,
  )

  const runner: SessionRunner = {
    ...parts,
    link,
    enqueue: (prompt) => submit((sql) => ({ turnId: add(sql, prompt), queued: active !== undefined })),
    sendNow: (turnId) =>
      Effect.map(
        submit((sql) => turnRows.makeUrgent(sql, id, turnId)),
        () => active?.sendUrgent?.(),
      ),
    resumeQueue: submit((sql) => turnRows.resumeQueue(sql, id)),
    retry: (goOn = GO_ON) => submit((sql) => add(sql, turnRows.takeRefused(sql, id) ?? ownPrompt(goOn))),
    // A turn lists them as it starts, so this is only for an idle session.
    listKilledTurn: Effect.suspend(() =>
      active ? Effect.void : Effect.andThen(recorder.hold, listKilledTurn(parts)),
    ).pipe(Effect.scoped, Effect.provide(services), exclusively),
    restartAgent: Effect.fnUntraced(
      function* (explanation, kill) {
        link.expire()
        yield* Effect.annotateLogs(Effect.logInfo('Restarting the agent'), { session: id })
        if (active?.sendUrgent && !Deferred.isDoneUnsafe(active.stop)) {
          // An agent that is killed may not have saved the prompt yet.
          const reminder = `The last request, in case you have lost it: "${textOf(active.turn.blocks)}"`
          yield* change((sql) => {
            if (kill) noteRows.addNote(sql, id, { kind: 'fact', text: reminder })
            add(sql, ownPrompt(explanation), true)
          })
          yield* Deferred.succeed(active.stop, 'cancelled')
          return yield* kill ?? Effect.void
        }
        if (kill) yield* kill
        if (!link.current()) return
        yield* change((sql) => noteRows.addNote(sql, id, { kind: 'fact', text: explanation }))
        if (!active) yield* link.close
      },
      Effect.uninterruptible,
      exclusively,
    ),
    stop: Effect.fnUntraced(
      function* (reason) {
        if (!active) return
        state.set({ phase: 'stopping' })
        yield* Effect.annotateLogs(Effect.logInfo('Stopping the turn'), { session: id, turn: active.turn.id, reason })
        const { turn } = active
        yield* Deferred.succeed(active.stop, reason)
        yield* Effect.ignore(
          change((sql) => {
            // Held now, so that Resume finds the prompt even while the start of its agent is still being cancelled.
            turnRows.holdStarting(sql, turn.id, STOPPED_EARLY)
            turnRows.holdQueue(sql, id)
          }),
          { log: 'Warn' },
        )
      },
      Effect.uninterruptible,
      exclusively,
    ),
    idle: idle.await,
  }
  return runner
})
