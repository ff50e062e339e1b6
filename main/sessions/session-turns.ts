import { Effect, type Scope, type Stream } from 'effect'
import { WeftError } from '../../common/errors.ts'
import { opensTurn, type PromptBlock, type TranscriptUpdate } from '../../common/transcript/index.ts'
import type { AcceptedPrompt, QueuedPrompt, TurnResult } from '../../common/turns.ts'
import { Journal, noteRows, SessionStore, turnRows } from '../history/index.ts'
import type { SessionRunner } from './runner.ts'
import { SessionRunners } from './runners.ts'
import type { TurnEvent } from './turn-context.ts'

type Result<A> = Effect.Effect<A, WeftError>

/** Agents built on the ACP SDK drop the whole connection at a message of 32 MiB. */
const MAX_PROMPT_BYTES = 30 * 2 ** 20
const ITEMS_SEARCHED_FOR_ANSWER = 50

type StopHook = (id: string) => Effect.Effect<void>

interface PromptOptions {
  /** Weft wrote the prompt, and the transcript says so. */
  readonly automatic?: boolean
}

/** Starting, following and ending turns. What starts one fails with the kind `elsewhere` while another process runs one. */
export interface SessionTurns {
  /** Stores a prompt and returns at once. If its agent cannot start, the turn is held. */
  enqueue(id: string, blocks: readonly PromptBlock[], options?: PromptOptions): Result<AcceptedPrompt>
  /** Gives the turn's id once its prompt is in the journal, or queued behind a running turn. A failure leaves nothing. */
  prompt(id: string, blocks: readonly PromptBlock[], options?: PromptOptions): Result<string>
  /** Waits for a turn's result, whichever process runs it. The result outlives a restart. */
  awaitTurn(id: string, turnId: string): Result<TurnResult>
  /** The turns that this process starts and ends from now on. It subscribes at once. */
  readonly turnEvents: Effect.Effect<Stream.Stream<TurnEvent>, never, Scope.Scope>
  /** The agent's last message in the latest turn, or nothing. */
  lastAnswer(id: string): Result<string>
  lastResult(id: string): Result<TurnResult | undefined>
  /** Adds an item of Weft's own to the transcript. */
  show(id: string, update: TranscriptUpdate): Result<void>
  /** Tells the agent something ahead of its next prompt. */
  note(id: string, text: string): Result<void>
  /** All that the agent will be told ahead of its next prompt. */
  notesFor(id: string): Result<string>
  queue(id: string): Result<readonly QueuedPrompt[]>
  /** Gives the prompt, unless its turn has started meanwhile. */
  unqueue(id: string, turnId: string): Result<readonly PromptBlock[] | undefined>
  resumeQueue(id: string): Result<void>
  /** After a turn that ended early: sends a refused prompt again, or else tells the agent to go on. Gives the turn's id. */
  retry(id: string, goOn?: string): Result<string>
  /** Holds the queue and asks the running turn to end. `idle` waits for that. */
  stop(id: string): Effect.Effect<void>
  /** Has each `stop` also run this, until the scope closes, for what a session has set going elsewhere. */
  onStop(also: StopHook): Effect.Effect<void, never, Scope.Scope>
  /**
   * Opens the agent's session afresh. A running turn is stopped, and goes on with `explanation` as its prompt; otherwise
   * that is a note. It does nothing where this process has no agent for the session.
   */
  restartAgent(id: string, explanation: string): Result<void>
  /** Waits until this process runs no turn in the session. */
  idle(id: string): Effect.Effect<void>
}

function faultOf(blocks: readonly PromptBlock[]): string | undefined {
  if (blocks.every((block) => block.type === 'text' && !block.text.trim())) return 'The prompt is empty.'
  return Buffer.byteLength(JSON.stringify(blocks)) > MAX_PROMPT_BYTES
    ? 'The prompt and its attachments are larger than 30 MiB.'
    : undefined
}

export const makeSessionTurns = Effect.gen(function* () {
  const journal = yield* Journal
  const runners = yield* SessionRunners
  const store = yield* SessionStore
  const stopHooks = new Set<StopHook>()

  const ifOpen = <E>(id: string, use: (runner: SessionRunner) => Effect.Effect<void, E>): Effect.Effect<void, E> =>
    Effect.suspend(() => {
      const runner = runners.find(id)
      return runner ? use(runner) : Effect.void
    })

  /** A runner that cannot write to the database cannot store a result either, so waiting for rows alone could be endless. */
  const unlessBroken = <A>(id: string, find: Parameters<typeof store.awaitRows<A>>[0]): Result<A> =>
    Effect.raceFirst(
      store.awaitRows(find),
      Effect.gen(function* () {
        yield* turns.idle(id)
        const problem = runners.find(id)?.state.now.problem
        if (!problem || (yield* store.leasedElsewhere).has(id)) return yield* Effect.never
        return (yield* store.read(find)) ?? (yield* new WeftError(problem))
      }),
    )

  const turns: SessionTurns = {
    enqueue: Effect.fnUntraced(function* (id, blocks, { automatic = false } = {}) {
      const message = faultOf(blocks)
      if (message) return yield* new WeftError({ message })
      return yield* (yield* runners.open(id)).enqueue({ blocks, automatic })
    }),
    prompt: Effect.fnUntraced(function* (id, blocks, options) {
      const { turnId, queued } = yield* turns.enqueue(id, blocks, options)
      if (queued) return turnId
      const result = yield* unlessBroken<TurnResult | 'running'>(id, (sql) =>
        turnRows.queueOf(sql, id).some((turn) => turn.id === turnId && turn.state === 'starting')
          ? undefined
          : (turnRows.resultOf(sql, turnId) ?? 'running'),
      )
      if (result === 'running' || result.outcome !== 'held' || !result.failure) return turnId
      yield* turns.unqueue(id, turnId)
      return yield* new WeftError(result.failure)
    }),
    awaitTurn: (id, turnId) => unlessBroken(id, (sql) => turnRows.resultOf(sql, turnId)),
    turnEvents: runners.turnEvents,
    lastAnswer: (id) =>
      Effect.map(journal.page(id, { count: ITEMS_SEARCHED_FOR_ANSWER }), ({ items }) => {
        const last = items.findLast((item) => opensTurn(item) || (item.type === 'text' && item.text.trim()))
        return last?.type === 'text' ? last.text.trim() : ''
      }),
    lastResult: (id) => store.read((sql) => turnRows.lastResultOf(sql, id)),
    show: Effect.fnUntraced(function* (id, update) {
      const { recorder } = yield* runners.open(id)
      recorder.add([{ type: 'update', update }])
      // The recorder keeps what it could not write, and tries again.
      yield* Effect.ignore(recorder.flush)
    }),
    queue: (id) => store.read((sql) => turnRows.queueOf(sql, id)),
    note: (id, text) => store.change(id, (sql) => noteRows.addNote(sql, id, { kind: 'fact', text })),
    notesFor: (id) => store.read((sql) => noteRows.joinNotes(noteRows.unsentNotes(sql, id)) ?? ''),
    unqueue: Effect.fnUntraced(function* (id, turnId) {
      const turn = yield* store.change(id, (sql) => turnRows.removeTurn(sql, id, turnId))
      // The problem was why this prompt could not start.
      if (turn) runners.find(id)?.state.set({ problem: undefined })
      return turn?.blocks
    }),
    resumeQueue: (id) => Effect.flatMap(runners.open(id), (runner) => runner.resumeQueue),
    retry: (id, goOn) => Effect.flatMap(runners.open(id), (runner) => runner.retry(goOn)),
    stop: Effect.fnUntraced(function* (id) {
      yield* ifOpen(id, (runner) => runner.stop('cancelled'))
      for (const hook of stopHooks) yield* hook(id)
    }),
    onStop: (hook) =>
      Effect.acquireRelease(
        Effect.sync(() => void stopHooks.add(hook)),
        () => Effect.sync(() => stopHooks.delete(hook)),
      ),
    restartAgent: (id, explanation) => ifOpen(id, (runner) => runner.restartAgent(explanation)),
    idle: (id) => ifOpen(id, (runner) => runner.idle),
  }
  return turns
})
