import { Effect, Fiber, Stream } from 'effect'
import { WeftError } from '../../../../common/errors.ts'
import type { SessionRecord } from '../../../../common/sessions.ts'
import type { Task } from '../../../../common/tasks.ts'
import { type Entry, fold, type TranscriptItem } from '../../../../common/transcript/index.ts'
import { Delegations } from '../../../delegation/index.ts'
import { Journal, SessionStore } from '../../../history/index.ts'
import { SecondAgent } from '../../../reviews/index.ts'
import { createRuns } from '../../../runs/index.ts'
import { existingFolder, SessionRunners, Sessions } from '../../../sessions/index.ts'
import type { Services } from '../../../services.ts'
import { projectSettings, SettingsFile } from '../../../settings/index.ts'
import { Tasks } from '../../../tasks/index.ts'
import { whyNoGit, requireWorktree, taskOf, updateTask } from '../../../workspace/index.ts'
import { type Command, printJson, tell, UsageError } from '../command.ts'
import { parkAtLimit, waitOutLimits } from '../limits.ts'
import { readRunArguments } from './arguments.ts'
import { answerRequests } from './ask.ts'
import { makeFinish } from './finish.ts'
import { jsonPrinter, messageFor, type Printer, streamingPrinter, tellAbout, wholeTurnPrinter } from './printers.ts'

type Request = Effect.Success<ReturnType<typeof readRunArguments>>

const sessionsFor = Effect.fnUntraced(function* ({ session, agents, cwd, preset, worktree, prompt }: Request) {
  const store = yield* SessionStore
  if (session !== undefined) return [yield* preset ? store.update(session, { preset }) : store.get(session)]
  const [agent = '', ...others] = agents
  if (others.length === 0 && !worktree) return [yield* (yield* Sessions).create({ agent, cwd, preset })]
  const runs = [{ agent }, ...others.map((id) => ({ agent: id }))] as const
  const { sessions, notes } = yield* createRuns({
    folder: cwd,
    runs,
    worktree: worktree ? {} : undefined,
    preset,
    topic: prompt,
  })
  yield* Effect.forEach(notes, tell)
  return sessions
})

/** A race needs a check, and takes the project's if none is given. Before anything starts, this makes sure of that. */
const checkFor = Effect.fnUntraced(function* ({ check, land, agents, cwd, session }: Request) {
  if (land && session !== undefined) yield* requireWorktree(yield* taskOf(session))
  if (!land || agents.length < 2) return check
  const project = yield* existingFolder(cwd)
  const off = yield* whyNoGit(project)
  if (off !== undefined) return yield* new WeftError({ message: `Nothing can land: ${off}` })
  const saved = projectSettings((yield* (yield* SettingsFile).current).settings, project).check?.trim()
  return (
    check ??
    (saved ||
      (yield* new UsageError({
        message: 'With several agents, --land needs a check to choose between them. Give one with --check.',
      })))
  )
})

/** Runs the prompt and prints what the journal takes in, which is what a window would show. Gives whether it went well. */
const follow = Effect.fnUntraced(function* (
  { id, worktree }: SessionRecord,
  { prompt, json, check, land }: Request,
  printer: Printer,
  label: string,
  finish: (task: Task) => Effect.Effect<boolean, WeftError, Services>,
) {
  const tasks = yield* Tasks
  const journal = yield* Journal
  const live = yield* SessionRunners
  const sessions = yield* Sessions
  const items = new Map<number, TranscriptItem>()
  let { seq } = yield* journal.position(id)

  const show = Effect.fnUntraced(function* (entries: readonly Entry[]) {
    const folded = entries.map((entry) => {
      const item = fold(items.get(entry.item), entry)
      items.set(entry.item, item)
      seq = entry.seq
      return [entry, item] as const
    })
    yield* printer(folded)
    for (const [{ part }, item] of folded) {
      const message = messageFor(part, item, json)
      if (message) yield* tellAbout(label, message)
    }
  }, Effect.uninterruptible)

  const watch = Effect.suspend(() => Effect.forkDetach(Stream.runForEach(journal.watch(id, seq), show)))
  let watching = yield* watch
  const showTheRest = Effect.suspend(() => Fiber.interrupt(watching)).pipe(
    Effect.andThen(() => Stream.runForEach(journal.entries(id, seq), show)),
  )
  const catchUp = Effect.andThen(
    showTheRest,
    Effect.map(watch, (fiber) => (watching = fiber)),
  )
  const work = Effect.gen(function* () {
    yield* tasks.settle(id, yield* sessions.prompt(id, [{ type: 'text', text: prompt }]))
    if (check !== undefined || land) yield* Effect.scoped(waitOutLimits(id))
    else if (worktree) yield* parkAtLimit(id, 'It then goes on in the app, or in weft serve.')
    const task = yield* tasks.get(id)
    yield* (yield* SecondAgent).settle(task.id)
    const problem = live.find(id)?.state.now.problem
    if (problem) return yield* new WeftError(problem)
    const { outcome = '' } = yield* (yield* SessionStore).get(id)
    return !['error', 'interrupted', 'refusal'].includes(outcome) && (yield* Effect.andThen(catchUp, finish(task)))
  })
  return yield* work.pipe(
    Effect.onInterrupt(() => Effect.all([Effect.ignore(tasks.stop(id)), sessions.stop(id), sessions.idle(id)])),
    Effect.onExit(() => showTheRest),
  )
})

export const command: Command = Effect.fnUntraced(function* (args) {
  const request = yield* readRunArguments(args)
  const check = yield* checkFor(request)
  const sessions = yield* sessionsFor(request)
  if (check !== undefined)
    for (const { id } of sessions) yield* updateTask((yield* taskOf(id)).id, { checkCommand: check })
  const { finish, beaten } = yield* makeFinish({ ...request, check })
  const several = sessions.length > 1
  for (const { id, agent, cwd } of sessions) {
    yield* request.json ? printJson({ type: 'session', id, agent, cwd }) : tell(`Session ${id}: ${agent} in ${cwd}`)
  }
  yield* answerRequests

  const printerFor = request.json ? jsonPrinter : several ? wholeTurnPrinter : streamingPrinter
  const results = yield* Effect.forEach(
    sessions,
    (session) => {
      const label = several ? `[${session.agent}] ` : ''
      const run = Effect.raceFirst(
        follow(session, request, printerFor(session), label, (task) => finish(task, label)),
        Effect.as(beaten(session.id), false),
      )
      // One agent that cannot start does not stop the others.
      return several ? Effect.catch(run, ({ message }) => Effect.as(tellAbout(label, message), false)) : run
    },
    { concurrency: 'unbounded' },
  )
  const left = (yield* Effect.forEach(sessions, (yield* Delegations).atWork)).flat()
  if (left.length > 0)
    yield* tell(
      `The agent left tasks at work (${left.join(', ')}). They go on in the app, or when it next waits for them.`,
    )
  return (request.land ? results.some(Boolean) : results.every(Boolean)) ? 0 : 1
})
