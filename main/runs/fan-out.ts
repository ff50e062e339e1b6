import { Effect, Semaphore } from 'effect'
import type { RunsRequest } from '../../common/contract/workspace.ts'
import { WeftError } from '../../common/errors.ts'
import { oneLine } from '../../common/one-line.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { RUN_LIMIT } from '../../common/workspace.ts'
import { Agents } from '../agents/index.ts'
import { existingFolder, Sessions } from '../sessions/index.ts'
import { Secrets } from '../settings/index.ts'
import { createSessionIn } from '../tasks/index.ts'
import { createTasks, proposalFor, slugOf, whyNoGit, worktreeOf, Worktrees } from '../workspace/index.ts'
import { runsOf } from './compare.ts'

/** Makes the sessions of a fan-out, or one session with a worktree. The worktrees are checked out meanwhile, in order. */
export const createRuns = Effect.fnUntraced(function* ({ folder, runs, worktree, preset, topic = '' }: RunsRequest) {
  if (runs.length > RUN_LIMIT)
    return yield* new WeftError({ message: `One prompt can go to ${RUN_LIMIT} runs at most.` })
  const sessions = yield* Sessions
  const project = yield* existingFolder(folder)
  for (const { agent } of runs) {
    const { demo } = yield* (yield* Agents).require(agent)
    if (demo && worktree)
      return yield* new WeftError({ message: 'The tour has a folder of its own, and takes no worktree.' })
  }
  const group = runs.length > 1 ? crypto.randomUUID() : undefined
  const off = worktree && (yield* whyNoGit(project))
  if (off !== undefined && !group) return yield* new WeftError({ message: `There can be no worktree: ${off}` })

  const blanked = (yield* Secrets).redactor.text(topic)
  const subject = slugOf(blanked)
  // A long set-up comes before the first prompt, which would otherwise give the title.
  const title = oneLine(blanked)
  const chosen = worktree?.branch?.trim()
  const requests = runs.map((run) => {
    const who = slugOf([run.agent, ...Object.values(run.choices ?? {})].join(' ')) || 'run'
    const name = group ? [subject, who].filter(Boolean).join('-') : subject
    return { run, branch: chosen ? { whole: group ? `${chosen}-${who}` : chosen, exact: !group } : { name } }
  })
  const worktrees = yield* Worktrees
  const queue = yield* Semaphore.make(1)
  const created: SessionRecord[] = []
  const add = (session: SessionRecord): void => void created.push(session)
  const creating =
    worktree && off === undefined
      ? createTasks({ project, base: worktree.base || undefined }, requests, (own, { run }) =>
          Effect.andThen(
            Effect.map(createSessionIn(own, { ...run, title, group, preset }), add),
            worktrees.start(own, { queue }),
          ),
        )
      : Effect.forEach(runs, (run) =>
          Effect.map(
            sessions.create({ ...run, title, group, cwd: project, preset: worktree ? 'read-only' : preset }),
            add,
          ),
        )
  yield* Effect.onError(creating, () => Effect.forEach(created, ({ id }) => Effect.ignore(sessions.delete(id))))
  const notes =
    off !== undefined
      ? [`There can be no worktrees, so the runs share the folder and can only read it: ${off}`]
      : worktree
        ? yield* proposalFor(project)
        : []
  return { sessions: created, group, notes }
})

/** Sends one prompt to each run that is still in the running. One that refuses it does not hold up the others. */
export const followUp = Effect.fnUntraced(function* (group: string, text: string) {
  const sessions = yield* Sessions
  const all = (yield* runsOf(group)).flatMap((run) => run.slice(-1))
  const live = yield* Effect.filter(all, (session) =>
    Effect.map(worktreeOf(session), (own) => own?.outcome !== 'discarded'),
  )
  if (live.length === 0) return yield* new WeftError({ message: 'Every run has been discarded. Restore one to go on.' })
  const refusals = yield* Effect.forEach(
    live,
    ({ id, agent }) =>
      Effect.match(sessions.prompt(id, [{ type: 'text', text }]), {
        onSuccess: () => [],
        onFailure: ({ message }) => [{ sessionId: id, message: `${agent}: ${message}` }],
      }),
    { concurrency: 'unbounded' },
  )
  return refusals.flat()
})
