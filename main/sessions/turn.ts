import { Deferred, Effect } from 'effect'
import { failureOf, WeftError } from '../../common/errors.ts'
import { type SessionControls, textOf } from '../../common/transcript/index.ts'
import type { TurnResult } from '../../common/turns.ts'
import type { AgentSession } from '../agents/index.ts'
import { noteRows, SessionStore, turnRows, updateSession } from '../history/index.ts'
import { Workspace } from '../workspace/index.ts'
import type { AgentLink } from './agent-link.ts'
import { type Conversation, converse, type Finish } from './conversation.ts'
import { listKilledTurn, recordChanges } from './killed-turn.ts'
import { chosenModel, requireChosenModel } from './model-choice.ts'
import { promptForAgent } from './prompt-for-agent.ts'
import { type ActiveTurn, ownPrompt, type RunnerParts, STOPPED_EARLY, type StopReason } from './turn-context.ts'

const unlessStopped = <A, E, R>(
  effect: Effect.Effect<A, E, R>,
  { stop }: ActiveTurn,
): Effect.Effect<A, E | WeftError, R> =>
  Effect.raceFirst(effect, Effect.andThen(Deferred.await(stop), new WeftError(STOPPED_EARLY)))

const isCommand = ({ commands }: SessionControls, text: string): boolean =>
  commands?.some(({ name }) => text.split(/\s/, 1)[0] === `/${name}`) ?? false

function finishOf({ finish, cutShort }: Conversation, stopped: StopReason | undefined, byRule: boolean): Finish {
  const failed = finish.finishReason === 'error'
  // ACP has an agent answer a cancel with `cancelled`. So one that ended well, with every call done, beat the Stop.
  if (stopped && (failed || cutShort || finish.finishReason === 'cancelled'))
    return { usage: finish.usage, finishReason: stopped }
  return byRule && !failed ? { ...finish, finishReason: 'stopped_by_rule' } : finish
}

function resultOf({ finishReason, failure }: Finish, answered: boolean): TurnResult {
  if (finishReason === 'error')
    return { outcome: 'failed', failure: failure ?? { message: 'The agent failed.' }, refused: !answered }
  if (finishReason === 'cancelled') return { outcome: 'stopped' }
  return finishReason === 'interrupted'
    ? { outcome: 'interrupted', refused: !answered }
    : { outcome: 'answered', reason: finishReason }
}

/** Brings the agent up, then journals the prompt and claims it, with the notes that go along, in one transaction. */
const openTurn = Effect.fnUntraced(function* ({ id, recorder }: RunnerParts, link: AgentLink, active: ActiveTurn) {
  const { id: turnId, blocks, automatic } = active.turn
  const store = yield* SessionStore
  const text = textOf(blocks)
  const agent = yield* unlessStopped(link.open, active)
  const { controls } = yield* agent.handle.snapshot
  const record = yield* store.get(id)
  yield* requireChosenModel(record, controls)

  // Agents look for a slash command at the very start, so notes wait for the next ordinary prompt.
  const notes = isCommand(controls, text) ? [] : yield* store.read((sql) => noteRows.unsentNotes(sql, id))
  const context = noteRows.joinNotes(notes)
  // An agent that titles a session would take the notes for its subject.
  const keepsTitle = notes.some(({ kind }) => kind === 'account' || record.outcome === undefined)
  yield* recorder.commit({ type: 'prompt', blocks, automatic: automatic || undefined, context }, (sql) => {
    turnRows.takeRefused(sql, id)
    turnRows.setTurnState(sql, turnId, 'running')
    noteRows.markNotesSent(sql, notes)
    updateSession(sql, id, ({ title, renamed }) => ({
      title: title ? undefined : text,
      renamed: renamed || keepsTitle,
      updatedAt: Date.now(),
      outcome: undefined,
      // A prompt takes a session out of the archive, unless archiving it has just stopped this very turn.
      ...(!Deferred.isDoneUnsafe(active.stop) && { archived: false }),
    }))
  })
  return { agent, text, sent: promptForAgent(blocks, context) }
})

/** Opens the agent again until its sandbox is up to date. Rules can change, and secrets be found, during the checkpoint. */
const fitForPrompt = (link: AgentLink, agent: AgentSession): Effect.Effect<AgentSession, WeftError> =>
  Effect.flatMap(agent.confirm, (confirmed) =>
    confirmed && !link.expired()
      ? Effect.succeed(agent)
      : Effect.flatMap(link.open, (next) => fitForPrompt(link, next)),
  )

/** Records how the turn ended, and updates the queue and the agent's notes, in one transaction. */
const closeTurn = Effect.fnUntraced(function* (
  { id, recorder, gate }: RunnerParts,
  link: AgentLink,
  { turn, stop, onTurn }: ActiveTurn,
  conversation: Conversation,
) {
  const stopped = Deferred.isDoneUnsafe(stop) ? yield* Deferred.await(stop) : undefined
  const ruleRejection = gate.endTurn()
  const finish = finishOf(conversation, stopped, ruleRejection !== undefined)
  const result = resultOf(finish, conversation.answered)
  const agent = link.current()
  const { failure } = conversation.finish
  if (stopped === 'cancelled' && failure && agent && !link.expired() && (yield* agent.stale))
    recorder.add([{ type: 'update', update: { kind: 'notice', severity: 'warning', title: failure.message } }])
  const model = agent && chosenModel((yield* agent.handle.snapshot).controls)
  yield* link.saveControls

  let ended: string[] = []
  let last = true
  yield* recorder.commit({ ...finish, type: 'finish', id: crypto.randomUUID() }, (sql) => {
    const completed = result.outcome === 'answered'
    noteRows.settleNotes(sql, id, completed || conversation.answered)
    const owed = completed ? [] : [...conversation.unacknowledged]
    // A rule's reason is sent once. An agent that runs into it again stays stopped.
    if (completed && ruleRejection && !stopped && !turn.automatic)
      owed.push(`${ruleRejection}\nGo on without it, or say why you cannot.`)
    for (const text of owed) {
      if (stopped) noteRows.addNote(sql, id, { kind: 'fact', text })
      else turnRows.addTurn(sql, id, { ...ownPrompt(text), id: crypto.randomUUID() }, true)
    }
    if (result.outcome === 'failed') turnRows.holdQueue(sql, id)
    // An urgent prompt carries this turn's work on, so whoever awaits the turn gets that one's result.
    ended = turnRows.hasUrgentTurn(sql, id) ? [] : turnRows.endTurns(sql, id, result)
    last = !turnRows.queueOf(sql, id).some(({ state }) => state === 'queued')
    updateSession(sql, id, ({ choices }) => ({
      updatedAt: Date.now(),
      unread: true,
      outcome: finish.finishReason,
      ...(model && conversation.answered && { choices: { ...choices, ...model } }),
    }))
  })
  yield* Effect.annotateLogs(Effect.logInfo('Turn ended'), { reason: finish.finishReason, failure: failure?.message })
  if (ended.length > 0) onTurn({ type: 'ended', sessionId: id, turnId: turn.id, result, last })
})

/**
 * Runs one turn. It fails when the prompt could not be accepted, or the journal not written; any other failure is
 * part of the transcript.
 */
export const runTurn = Effect.fnUntraced(function* (parts: RunnerParts, link: AgentLink, active: ActiveTurn) {
  const { id, state, recorder } = parts
  const { id: turnId, automatic } = active.turn
  const workspace = yield* Workspace
  yield* listKilledTurn(parts)
  const { agent, text, sent } = yield* openTurn(parts, link, active)
  const record = yield* (yield* SessionStore).get(id)
  if (state.now.phase === 'starting') state.set({ phase: 'working' })
  yield* Effect.annotateLogs(Effect.logInfo('Turn started'), { agent: record.agent })
  active.onTurn({ type: 'started', sessionId: id, turnId, automatic })

  const conversation: Conversation = {
    finish: { finishReason: 'end_turn' },
    answered: false,
    cutShort: false,
    unacknowledged: [],
  }
  yield* unlessStopped(workspace.beforeTurn(record, { item: recorder.latestPrompt(), text }), active).pipe(
    Effect.andThen(unlessStopped(fitForPrompt(link, agent), active)),
    Effect.flatMap((current) => converse(parts, current, sent, active, conversation)),
    Effect.catch((error) =>
      Effect.sync(() => (conversation.finish = { finishReason: 'error', failure: failureOf(error) })),
    ),
  )

  recordChanges(recorder, yield* workspace.afterTurn(record))
  yield* closeTurn(parts, link, active, conversation)
}, Effect.withLogSpan('turn'))
