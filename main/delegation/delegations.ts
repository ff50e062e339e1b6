import { Context, Effect, Layer, Semaphore, Stream } from 'effect'
import type { TaskOrder } from '../../common/approvals.ts'
import { WeftError } from '../../common/errors.ts'
import { oneLine } from '../../common/one-line.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { TASK_LIMITS } from '../../common/settings.ts'
import { Agents } from '../agents/index.ts'
import { Journal, SessionStore } from '../history/index.ts'
import { Sessions } from '../sessions/index.ts'
import { Secrets, SettingsFile } from '../settings/index.ts'
import { Database } from '../storage/database.ts'
import { createSessionIn, Tasks } from '../tasks/index.ts'
import { branchOffTask, slugOf, takeTask, taskOf, Worktrees } from '../workspace/index.ts'
import { choicesFor } from './agents.ts'
import { makeMinding } from './minding.ts'
import { narrowToParent, presetForChild, presetNow } from './presets.ts'
import { isUnderWay, reportOn } from './report.ts'
import { addDelegation, type Delegation, delegationsOf } from './rows.ts'

/** The MCP client of most agents gives a call up after a minute. A profile says where it waits longer. */
const USUAL_CALL_LIMIT_MS = 60_000
/** The share of that limit that a wait takes, which leaves time for its report. */
const WAITED_SHARE = 0.8

const briefing = (parent: string): string =>
  `Another agent (${parent}) gives you this task. You work in a git worktree of your own, made from its files. It will read your last message and take your changes, so end with a short report. You need not commit.`

const requirePrompt = (prompt: string): Effect.Effect<void, WeftError> =>
  prompt.trim() ? Effect.void : Effect.fail(new WeftError({ message: 'The prompt is empty.' }))

const make = Effect.gen(function* () {
  const database = yield* Database
  const journal = yield* Journal
  const sessions = yield* Sessions
  const settingsFile = yield* SettingsFile
  const store = yield* SessionStore
  const tasks = yield* Tasks
  const minding = yield* makeMinding
  /** So that calls made side by side cannot pass a limit together. */
  const oneAtATime = (yield* Semaphore.make(1)).withPermits(1)

  const childrenOf = (parent: SessionRecord): Effect.Effect<Delegation[], WeftError> =>
    database.read((sql) => delegationsOf(sql, parent.id))

  const requireChild = Effect.fnUntraced(function* (parent: SessionRecord, id: string) {
    const found = (yield* childrenOf(parent)).find(({ task, child }) => task === id || child === id)
    return found ?? (yield* new WeftError({ message: `This session has started no task ${id}.` }))
  })

  const requireRoom = Effect.fnUntraced(function* (parent: SessionRecord, limit: keyof typeof TASK_LIMITS) {
    const most = (yield* settingsFile.current).settings.agentTools?.[limit] ?? TASK_LIMITS[limit]
    const counted = (yield* childrenOf(parent)).filter(({ minder }) => limit === 'tasksInAll' || minder !== null)
    if (counted.length < most) return
    const reached =
      limit === 'tasksInAll'
        ? `A session may start ${most} tasks in all.`
        : `${most} tasks may work at once. Wait for one to finish.`
    return yield* new WeftError({ message: `${reached} The user can change that limit, agentTools.${limit}.` })
  })

  const start = Effect.fnUntraced(
    function* (parent: SessionRecord, { agent, prompt, model }: TaskOrder) {
      yield* requirePrompt(prompt)
      yield* requireRoom(parent, 'tasksInAll')
      yield* requireRoom(parent, 'tasksAtOnce')
      const blanked = (yield* Secrets).redactor.text(prompt)
      const request = {
        agent,
        choices: yield* choicesFor(agent, model),
        preset: yield* presetForChild(parent, agent),
        title: oneLine(blanked),
        notes: [{ kind: 'fact', text: briefing(parent.agent) }] as const,
      }
      const worktree = yield* branchOffTask(parent, slugOf(blanked))
      const { id: child } = yield* createSessionIn(worktree, request)
      const delegation = { task: worktree.task, child, parent: parent.id }
      yield* minding.change((sql) => addDelegation(sql, delegation))
      yield* (yield* Worktrees).start(worktree)
      yield* minding.send(delegation, prompt)
      yield* sessions.show(parent.id, { kind: 'task', sessionId: child })
      return delegation.task
    },
    Effect.uninterruptible,
    oneAtATime,
  )

  const send = Effect.fnUntraced(function* (parent: SessionRecord, id: string, prompt: string) {
    yield* requirePrompt(prompt)
    yield* minding.resume(parent.id)
    const delegation = yield* requireChild(parent, id)
    if (delegation.minder === null) yield* requireRoom(parent, 'tasksAtOnce')
    yield* narrowToParent(parent, delegation.child)
    // A first prompt that could not start is still held, and a follow-up would make no sense without it.
    if ((yield* store.get(delegation.child)).outcome === undefined) yield* sessions.resumeQueue(delegation.child)
    yield* minding.send(delegation, prompt)
  }, oneAtATime)

  const wait = Effect.fnUntraced(function* (parent: SessionRecord, ids: readonly string[] = []) {
    const chosen = ids.length > 0 ? Effect.forEach(ids, (id) => requireChild(parent, id)) : childrenOf(parent)
    yield* minding.resume(parent.id)
    const awaited = yield* chosen
    const finished = Effect.andThen(
      minding.untilEnded(awaited.map(({ child }) => child)),
      Effect.forEach(awaited, ({ task }) => minding.untilAtRest(task)),
    )
    // An agent hears a prompt that is sent into its turn only once this call has returned.
    const spokenTo = journal.watch(parent.id, (yield* journal.position(parent.id)).seq).pipe(
      Stream.filter((entries) => entries.some(({ part }) => part.type === 'prompt')),
      Stream.runHead,
    )
    const { profile } = yield* (yield* Agents).require(parent.agent)
    yield* Effect.timeoutOption(
      Effect.raceFirst(finished, spokenTo),
      (profile.mcpCallLimitMs ?? USUAL_CALL_LIMIT_MS) * WAITED_SHARE,
    )
    return yield* Effect.forEach(yield* chosen, reportOn)
  })

  const take = Effect.fnUntraced(function* (parent: SessionRecord, id: string) {
    const { task, minder } = yield* requireChild(parent, id)
    if ((yield* presetNow(parent)) === 'read-only')
      return yield* new WeftError({ message: 'This session may only read, so it cannot take changes.' })
    const now = yield* tasks.get(task)
    if (minder !== null || isUnderWay(now))
      return yield* new WeftError({ message: `The task ${task} is still working. Call wait_for_tasks first.` })
    if (now.state !== 'ready')
      return yield* new WeftError({ message: `The task ${task} has nothing to take: its work was ${now.state}.` })
    yield* Effect.forEach((yield* taskOf(task)).sessions, (each) => sessions.close(each))
    return yield* Effect.ensuring(takeTask(task, parent), Effect.ignore(tasks.refresh([task])))
  })

  const atWork = (parent: SessionRecord): Effect.Effect<string[], WeftError> =>
    Effect.map(childrenOf(parent), (all) => all.flatMap(({ task, minder }) => (minder === null ? [] : task)))

  return { atWork, start, send, wait, take, resume: minding.resume }
})

/** The tasks that agents start for other agents. Each call is on behalf of a parent, and reaches its own tasks only. */
export class Delegations extends Context.Service<Delegations, Effect.Success<typeof make>>()('weft/Delegations') {
  static readonly layer = Layer.effect(Delegations, make)
}

/** Takes up the delegated work that an ended process left. It belongs in a process that stays, such as a window's. */
export const ResumeDelegations = Layer.effectDiscard(
  Effect.flatMap(Delegations, ({ resume }) =>
    resume(undefined).pipe(Effect.andThen(Effect.sleep('2 seconds')), Effect.forever, Effect.forkScoped),
  ),
)
