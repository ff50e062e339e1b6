import { Effect, Exit, Queue, Scope, Semaphore } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { Agents, type AgentSession } from '../agents/index.ts'
import { Journal, noteRows, SessionStore, type StoredControls } from '../history/index.ts'
import { accountOf, Workspace } from '../workspace/index.ts'
import { chosenModel } from './model-choice.ts'
import type { RunnerParts } from './turn-context.ts'

/** Some agents title a session by cutting its prompt short. Weft's own title has more of it. */
const isCutFrom = (whole: string, title: string): boolean => title.endsWith('…') && whole.startsWith(title.slice(0, -1))

/** How many items are read to tell an agent of the conversation so far. That is more than fits. */
const ITEMS_RECALLED = { first: 10, last: 1000 }

/** A session's link to its agent, made when it is needed and made again when it has gone stale. */
export interface AgentLink {
  readonly open: Effect.Effect<AgentSession, WeftError>
  /** The agent's session as it is, for use while a turn runs. */
  readonly current: () => AgentSession | undefined
  readonly close: Effect.Effect<void>
  /** Makes the next `open` start the agent's session afresh. */
  expire(): void
  expired(): boolean
  readonly saveControls: Effect.Effect<void>
}

export const makeAgentLink = Effect.fnUntraced(function* ({ id, state, recorder, gate, questions }: RunnerParts) {
  const agents = yield* Agents
  const journal = yield* Journal
  const store = yield* SessionStore
  const workspace = yield* Workspace
  const sessionScope = yield* Effect.scope
  // Without the context, a warning would go to stdout and not to the log.
  const runFork = Effect.runForkWith(yield* Effect.context<never>())
  const inOrder = (yield* Semaphore.make(1)).withPermits(1)
  const controlsChanged = yield* Queue.sliding<void>(1)
  let attached: { agent: AgentSession; scope: Scope.Closeable; foreignWrites: number } | undefined
  let expired = false
  let unsavedControls: StoredControls | undefined

  const saveControls = Effect.gen(function* () {
    const controls = unsavedControls
    unsavedControls = undefined
    if (!controls) return
    yield* store.mergeControls(id, controls)
    const title = controls.title?.trim()
    if (title) yield* store.update(id, (old) => (old.renamed || isCutFrom(old.title, title) ? {} : { title }))
  }).pipe(Effect.catch((error) => Effect.logWarning(error.message)))
  yield* Queue.take(controlsChanged).pipe(
    Effect.andThen(saveControls),
    Effect.andThen(Effect.sleep('50 millis')),
    Effect.forever,
    Effect.forkScoped,
  )

  /**
   * Stores a summary of the conversation for an agent that has lost it. After a restart the agent would load its new,
   * empty session, and Weft could no longer tell that a summary is needed.
   */
  const prepareAccount = Effect.gen(function* () {
    const last = yield* journal.page(id, { count: ITEMS_RECALLED.last })
    const first = yield* journal.page(id, {
      count: ITEMS_RECALLED.first,
      end: Math.min(ITEMS_RECALLED.first, last.items[0]?.index ?? 0),
    })
    const items = [...first.items, ...last.items]
    const notes = yield* store.read((sql) => noteRows.unsentNotes(sql, id))
    if (notes.some(({ kind }) => kind === 'account') || !items.some((item) => item.type === 'prompt')) return
    yield* store.change(id, (sql) => noteRows.addNote(sql, id, { kind: 'account', text: accountOf(items) }))
    const description = 'Weft gives it an account of the conversation so far with the next prompt.'
    recorder.add([
      {
        type: 'update',
        update: { kind: 'notice', severity: 'warning', title: 'The agent lost its context', description },
      },
    ])
  })

  const attach = Effect.fnUntraced(function* (record: SessionRecord) {
    const agent = yield* agents.open(record, {
      onPermission: gate.onPermission,
      onQuestion: questions.onQuestion,
      onParts(parts) {
        recorder.add(parts)
        runFork(gate.watch(parts))
      },
      onControls(controls, looseMode) {
        unsavedControls = controls
        Queue.offerUnsafe(controlsChanged, undefined)
        state.set({ looseMode })
      },
    })
    if (agent.contextLost) yield* Effect.uninterruptible(prepareAccount)
    const { controls, looseMode } = yield* agent.handle.snapshot
    unsavedControls = { ...controls, accepts: agent.accepts }
    state.set({ looseMode })

    // A looser mode ends with the agent's session, so the pane goes back to the options that the next one will have.
    const endLooseMode = Effect.suspend(() => {
      if (state.now.looseMode) unsavedControls = { ...unsavedControls, options: controls.options }
      state.set({ looseMode: undefined })
      return saveControls
    })
    yield* Effect.forkScoped(Effect.ensuring(agent.ended, endLooseMode), { startImmediately: true })
    yield* Effect.forkScoped(Effect.map(agent.account, (account) => state.set({ account })))
    yield* saveControls
    yield* store.setAgentSessionId(id, agent.handle.sessionId)
    return agent
  })

  const close = Effect.suspend(() => {
    const scope = attached?.scope
    attached = undefined
    return scope ? Scope.close(scope, Exit.void) : Effect.void
  })

  /** Sessions from 0.1 have no model among their choices. They get the one that they last showed. */
  const withLastModel = Effect.gen(function* () {
    const record = yield* store.get(id)
    const model = record.outcome && record.outcome !== 'error' && chosenModel(yield* store.controls(id))
    if (!model || Object.keys(model).every((option) => record.choices?.[option] !== undefined)) return record
    return yield* store.update(id, { choices: { ...record.choices, ...model } })
  })

  const open = Effect.gen(function* () {
    // After a turn in another process, this process's agent no longer knows the whole conversation.
    const upToDate = !expired && attached?.foreignWrites === recorder.foreignWrites()
    if (attached && upToDate && !(yield* attached.agent.stale)) return attached.agent
    yield* close
    expired = false
    yield* workspace.ready(yield* store.get(id))
    const scope = yield* Scope.fork(sessionScope)
    const agent = yield* attach(yield* withLastModel).pipe(
      Scope.provide(scope),
      Effect.onError(() => Scope.close(scope, Exit.void)),
    )
    attached = { agent, scope, foreignWrites: recorder.foreignWrites() }
    return agent
  })

  const link: AgentLink = {
    open: inOrder(open),
    current: () => attached?.agent,
    close: inOrder(close),
    expire: () => void (expired = true),
    expired: () => expired,
    saveControls,
  }
  return link
})
