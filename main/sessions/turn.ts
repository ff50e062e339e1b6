import { Deferred, Effect, Stream } from 'effect'
import { WeftError } from '../../common/errors.ts'
import { oneLine } from '../../common/one-line.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { type Failure, type PartOf, type PromptBlock, textOf } from '../../common/transcript/index.ts'
import type { OpenSession } from '../agents/index.ts'
import { SessionStore } from '../history/index.ts'
import { Secrets } from '../settings/index.ts'
import { Workspace } from '../workspace/index.ts'
import type { Attachment, SessionParts } from './attachment.ts'

const SILENCE_MS = 30_000

/** `interrupted` is for when Weft quits. */
export type StopReason = 'cancelled' | 'interrupted'

export interface Turn {
  readonly blocks: readonly PromptBlock[]
  readonly automatic?: boolean
  readonly stop: Deferred.Deferred<StopReason>
  /** Runs once the prompt is in the journal. */
  readonly onAccepted: Effect.Effect<unknown, WeftError>
}

export interface TurnResult {
  readonly failed: boolean
  /** What to send the agent next, when it has a rejection to hear about. */
  readonly followUp: string
}

type Finish = Omit<PartOf<'finish'>, 'type' | 'id'>

export const failureOf = ({ message, detail, fix }: WeftError): Failure => ({ message, detail, fix })

const unlessStopped = <A, E, R>(effect: Effect.Effect<A, E, R>, { stop }: Turn): Effect.Effect<A, E | WeftError, R> =>
  Effect.raceFirst(
    effect,
    Effect.andThen(Deferred.await(stop), new WeftError({ message: 'Stopped before the prompt was sent.' })),
  )

/** Sends the prompt and records the answer, all but its end. */
const converse = Effect.fnUntraced(function* (
  { state, recorder, gate }: SessionParts,
  agent: OpenSession,
  blocks: readonly PromptBlock[],
  turn: Turn,
) {
  let finish: Finish = { finishReason: 'end_turn' }
  let heardAt = Date.now()
  let cutShort = false

  // Repeated, because a cancel does nothing until the prompt is on its way.
  const cancel = Effect.ignore(agent.handle.cancel()).pipe(Effect.andThen(Effect.sleep('50 millis')), Effect.forever)
  yield* Effect.forkScoped(Effect.andThen(Deferred.await(turn.stop), cancel))

  yield* Effect.addFinalizer(() => Effect.sync(() => state.set({ silentSince: undefined })))
  yield* Effect.sync(() => {
    if (state.now.waiting + state.now.questions.length > 0) heardAt = Date.now()
    state.set({ silentSince: Date.now() - heardAt >= SILENCE_MS ? heardAt : undefined })
  }).pipe(Effect.delay('2 seconds'), Effect.forever, Effect.forkScoped)

  yield* agent.handle.promptParts(blocks).pipe(
    Stream.catch((error) => Stream.fromEffect(Effect.flatMap(agent.explain(error), Effect.fail))),
    Stream.runForEachArray((parts) => {
      heardAt = Date.now()
      state.set({ silentSince: undefined })
      finish = parts.findLast((part) => part.type === 'finish') ?? finish
      cutShort ||= parts.some((part) => part.type === 'tool-output-error' && part.cancelled)
      recorder.add(parts.filter((part) => part.type !== 'finish'))
      return Effect.andThen(gate.watch(parts), recorder.keepUp)
    }),
    (exchange) => agent.turn(exchange),
  )
  // An agent that a cancel reaches must say `cancelled`. Any other end came first, unless it left a call unfinished.
  const whole = !cutShort && finish.finishReason !== 'cancelled' && finish.finishReason !== 'error'
  return { ended: finish, whole }
}, Effect.scoped)

/** Agents look for a slash command at the very start, so an account waits for the next ordinary prompt. */
const contextFor = Effect.fnUntraced(function* ({ handoff }: SessionRecord, agent: OpenSession, text: string) {
  const { commands } = (yield* agent.handle.snapshot).controls
  return commands?.some(({ name }) => text.split(/\s/, 1)[0] === `/${name}`) ? undefined : handoff
})

/**
 * Runs one turn. It fails when the prompt could not be accepted, or the journal not written; any other failure is
 * part of the transcript.
 */
export const runTurn = Effect.fnUntraced(function* (session: SessionParts, attachment: Attachment, turn: Turn) {
  const { id, state, recorder, gate } = session
  const { blocks, automatic } = turn
  const store = yield* SessionStore
  const workspace = yield* Workspace
  const text = (yield* Secrets).redactor.text(textOf(blocks))

  yield* recorder.hold
  const agent = yield* unlessStopped(attachment.open, turn)
  const record = yield* store.update(id, ({ title }) => ({
    title: title || oneLine(text),
    updatedAt: Date.now(),
    outcome: undefined,
    archived: false,
  }))
  const context = yield* contextFor(record, agent, text)
  recorder.add([{ type: 'prompt', blocks, automatic, context }])
  yield* recorder.flush
  yield* turn.onAccepted
  if (state.now.phase === 'starting') state.set({ phase: 'working' })

  const sent: readonly PromptBlock[] = context ? [{ type: 'text', text: `${context}\n\n---\n\n` }, ...blocks] : blocks
  const { ended, whole } = yield* unlessStopped(
    workspace.beforeTurn(record, { item: recorder.latestPrompt(), text }),
    turn,
  ).pipe(
    Effect.andThen(converse(session, agent, sent, turn)),
    Effect.catch((error) => {
      const ended: Finish = { finishReason: 'error', failure: failureOf(error) }
      return Effect.succeed({ ended, whole: false })
    }),
  )

  const { stoppedBy, notes } = gate.takeRejections()
  const stopped = Deferred.isDoneUnsafe(turn.stop) ? yield* Deferred.await(turn.stop) : undefined
  const failed = ended.finishReason === 'error'
  let finish = ended
  if (stopped && !whole) finish = { usage: ended.usage, finishReason: stopped }
  else if (stoppedBy && !failed) finish = { ...ended, finishReason: 'stopped_by_rule' }

  const { files, notices } = yield* workspace.afterTurn(record)
  if (stopped === 'cancelled' && failed && (yield* agent.stale) && ended.failure) {
    recorder.add([{ type: 'update', update: { kind: 'notice', severity: 'warning', title: ended.failure.message } }])
  }
  if (files.length > 0) recorder.add([{ type: 'changes', files }])
  recorder.add(notices.map((update) => ({ type: 'update', update })))
  recorder.add([{ ...finish, type: 'finish', id: crypto.randomUUID() }])
  yield* recorder.flush
  yield* attachment.saveControls
  yield* store.update(id, {
    updatedAt: Date.now(),
    unread: true,
    outcome: finish.finishReason,
    ...(context && !failed && { handoff: undefined }),
  })

  // A rule's reason is sent once. An agent that runs into it again stays stopped.
  const followUp =
    stopped || failed
      ? []
      : [...notes, ...(stoppedBy && !automatic ? [`${stoppedBy}\nGo on without it, or say why you cannot.`] : [])]
  return { failed, followUp: followUp.join('\n\n') }
}, Effect.scoped)
