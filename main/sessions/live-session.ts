import { Cause, Deferred, Effect, Exit, Latch } from 'effect'
import { messageOf, WeftError } from '../../common/errors.ts'
import type { PromptBlock } from '../../common/transcript/index.ts'
import { type Attachment, makeAttachment, type SessionParts } from './attachment.ts'
import { makeGate } from './gate.ts'
import { LiveState } from './live-state.ts'
import { makePromptQueue, type PromptQueue } from './prompt-queue.ts'
import { makeQuestions } from './questions.ts'
import { makeRecorder } from './recorder.ts'
import { failureOf, runTurn, type StopReason, type Turn, type TurnResult } from './turn.ts'

/** A session that this process is working with. It runs one turn at a time, and queues the rest. */
export interface LiveSession extends SessionParts {
  readonly attachment: Attachment
  prompt(blocks: readonly PromptBlock[]): Effect.Effect<void, WeftError>
  readonly queue: PromptQueue
  readonly resumeQueue: Effect.Effect<void>
  stop(reason: StopReason): void
  readonly idle: Effect.Effect<void>
}

type Next = Omit<Turn, 'stop'> & { readonly onRefused?: (error: WeftError) => boolean }

export const makeLiveSession = Effect.fnUntraced(function* (id: string, onChange: () => void) {
  const scope = yield* Effect.scope
  const services = yield* Effect.context<Effect.Services<ReturnType<typeof runTurn>>>()
  const state = new LiveState(onChange)
  const recorder = yield* makeRecorder(id)
  const session = { id, state, recorder, gate: yield* makeGate(id, recorder, state), questions: makeQuestions(state) }
  const attachment = yield* makeAttachment(session)
  const queue = yield* makePromptQueue(id, state)
  const idle = yield* Latch.make(true)
  let stop = Deferred.makeUnsafe<StopReason>()

  /** A queued prompt stays in the queue until it is in the journal. */
  function nextQueued(): Next | undefined {
    const [queued] = state.now.queue
    return queued && { blocks: queued.blocks, onAccepted: queue.remove(queued.id) }
  }

  /** Runs turns until none is left. A stop or a failure leaves the queue for the user to resume. */
  const work = Effect.fnUntraced(function* (first: Next) {
    for (let next: Next | undefined = first; next;) {
      const exit: Exit.Exit<TurnResult, WeftError> = yield* Effect.exit(runTurn(session, attachment, { ...next, stop }))
      if (Exit.isFailure(exit)) {
        const cause = Cause.squash(exit.cause)
        const error =
          cause instanceof WeftError
            ? cause
            : new WeftError({ message: messageOf(cause), detail: Cause.pretty(exit.cause) })
        if (!next.onRefused?.(error)) state.set({ problem: failureOf(error) })
        return
      }
      const { failed, followUp }: TurnResult = exit.value
      if (failed || Deferred.isDoneUnsafe(stop)) return
      next = followUp
        ? { blocks: [{ type: 'text', text: followUp }], automatic: true, onAccepted: Effect.void }
        : nextQueued()
    }
  })

  function start(first: Next): Effect.Effect<void> {
    stop = Deferred.makeUnsafe()
    idle.closeUnsafe()
    state.set({ phase: 'starting', problem: undefined })
    const rest = Effect.sync(() => {
      state.set({ phase: 'idle' })
      idle.openUnsafe()
    })
    return work(first).pipe(
      Effect.ensuring(rest),
      Effect.provide(services),
      Effect.forkIn(scope, { startImmediately: true }),
      Effect.asVoid,
    )
  }

  const live: LiveSession = {
    ...session,
    attachment,
    prompt: Effect.fnUntraced(function* (blocks) {
      // What is typed just after Stop is meant to go next, and a stop leaves the queue waiting.
      if (state.now.phase === 'stopping') yield* idle.await
      if (state.now.phase !== 'idle') return yield* queue.add(blocks)
      const accepted = Deferred.makeUnsafe<void, WeftError>()
      yield* start({
        blocks,
        onAccepted: Deferred.succeed(accepted, undefined),
        onRefused: (error) => Deferred.doneUnsafe(accepted, Effect.fail(error)),
      })
      yield* Deferred.await(accepted)
    }),
    queue,
    resumeQueue: Effect.suspend(() => {
      const next = nextQueued()
      return next && state.now.phase === 'idle' ? start(next) : Effect.void
    }),
    stop(reason) {
      if (state.now.phase === 'idle') return
      state.set({ phase: 'stopping' })
      Deferred.doneUnsafe(stop, Effect.succeed(reason))
    },
    idle: idle.await,
  }
  return live
})
