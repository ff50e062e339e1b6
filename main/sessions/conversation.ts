import { Deferred, Effect, FiberSet, Semaphore, Stream } from 'effect'
import { type AgentPart, type PartOf, type PromptBlock, textOf } from '../../common/transcript/index.ts'
import type { AgentSession } from '../agents/index.ts'
import { SessionStore, turnRows } from '../history/index.ts'
import { promptForAgent } from './prompt-for-agent.ts'
import type { ActiveTurn, RunnerParts } from './turn-context.ts'

const SILENCE_MS = 30_000
/** Tells an agent that the cancel is not the user's Stop. */
const NOT_BY_USER = { weft: { interrupted: true } }

export type Finish = Omit<PartOf<'finish'>, 'type' | 'id'>

/** What has passed between Weft and the agent in one turn. It is filled in as the turn goes, so it outlives a failure. */
export interface Conversation {
  finish: Finish
  /** The agent has said or done something. */
  answered: boolean
  /** A call was cancelled before it had a result. */
  cutShort: boolean
  /** What Weft has sent into the turn since the agent last began to speak. A stop may make the agent drop it. */
  unacknowledged: string[]
}

const startsSpeaking = ({ type }: AgentPart): boolean => type === 'text-start' || type === 'reasoning-start'

/** Gives the running turn each urgent prompt. Where the agent cannot take one, the turn stops and that prompt goes next. */
const sendUrgent = Effect.fnUntraced(
  function* ({ id, recorder }: RunnerParts, agent: AgentSession, active: ActiveTurn, conversation: Conversation) {
    const store = yield* SessionStore
    while (!Deferred.isDoneUnsafe(active.stop) && (yield* store.read((sql) => turnRows.hasUrgentTurn(sql, id)))) {
      const turn = yield* active.takeUrgent
      if (!turn) return
      const { blocks, automatic } = turn
      const taken = yield* Effect.orElseSucceed(agent.handle.steer(promptForAgent(blocks)), () => false)
      yield* Effect.logInfo(taken ? 'Sent a prompt into the turn' : 'Stopping the turn for an urgent prompt')
      if (!taken) {
        yield* store.change(id, (sql) => {
          turnRows.setTurnState(sql, turn.id, 'queued')
          if (Deferred.isDoneUnsafe(active.stop)) turnRows.holdQueue(sql, id)
        })
        // A rejection that came with a note is answered first, so that the agent does not take it for a cancel.
        yield* Effect.yieldNow
        yield* Deferred.succeed(active.stop, 'cancelled')
        return
      }
      if (automatic) conversation.unacknowledged.push(textOf(blocks))
      yield* recorder.commit({ type: 'prompt', blocks, automatic: automatic || undefined, midTurn: true }, (sql) =>
        turnRows.setTurnState(sql, turn.id, 'running'),
      )
    }
  },
  Effect.ignore({ log: 'Warn' }),
  Effect.uninterruptible,
)

/** Sends the prompt and records the answer, all but its end. */
export const converse = Effect.fnUntraced(function* (
  parts: RunnerParts,
  agent: AgentSession,
  blocks: readonly PromptBlock[],
  active: ActiveTurn,
  conversation: Conversation,
) {
  const { state, recorder, gate } = parts
  let heardAt = Date.now()

  const fork = yield* FiberSet.makeRuntime<SessionStore>()
  const inOrder = (yield* Semaphore.make(1)).withPermits(1)
  const onceSent = Effect.suspend(() => {
    active.sendUrgent = () => void fork(inOrder(sendUrgent(parts, agent, active, conversation)))
    active.sendUrgent()
    return Effect.map(Deferred.await(active.stop), (reason) => (reason === 'interrupted' ? NOT_BY_USER : undefined))
  })

  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      active.sendUrgent = undefined
      state.set({ silentSince: undefined })
    }),
  )
  yield* Effect.sync(() => {
    if (state.now.waiting + state.now.questions.length > 0) heardAt = Date.now()
    state.set({ silentSince: Date.now() - heardAt >= SILENCE_MS ? heardAt : undefined })
  }).pipe(Effect.delay('2 seconds'), Effect.forever, Effect.forkScoped)

  yield* agent.handle.promptParts(blocks, { cancelAfter: onceSent }).pipe(
    Stream.catch((error) => Stream.fromEffect(agent.explain(error))),
    Stream.runForEachArray((heard) => {
      heardAt = Date.now()
      state.set({ silentSince: undefined })
      conversation.finish = heard.findLast((part) => part.type === 'finish') ?? conversation.finish
      conversation.answered ||= heard.some(({ type }) => type !== 'finish' && type !== 'update')
      conversation.cutShort ||= heard.some((part) => part.type === 'tool-output-error' && part.cancelled)
      if (heard.some(startsSpeaking)) conversation.unacknowledged = []
      recorder.add(heard.filter((part) => part.type !== 'finish'))
      return Effect.andThen(gate.watch(heard), recorder.keepUp)
    }),
    (exchange) => agent.turn(exchange),
  )
}, Effect.scoped)
