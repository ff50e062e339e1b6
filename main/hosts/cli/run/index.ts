import { Effect, Fiber, Stream } from 'effect'
import { WeftError } from '../../../../common/errors.ts'
import type { SessionRecord } from '../../../../common/sessions.ts'
import { type Entry, fold, type TranscriptItem } from '../../../../common/transcript/index.ts'
import { Journal, SessionStore } from '../../../history/index.ts'
import { createRuns } from '../../../runs/index.ts'
import { SessionRunners, Sessions } from '../../../sessions/index.ts'
import { type Command, print, tell } from '../command.ts'
import { readRunArguments } from './arguments.ts'
import { answerRequests } from './ask.ts'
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

/** Runs the prompt and prints what the journal takes in, which is what a window would show. Gives whether it went well. */
const follow = Effect.fnUntraced(function* (
  { id }: SessionRecord,
  { prompt, json }: Request,
  printer: Printer,
  label: string,
) {
  const journal = yield* Journal
  const live = yield* SessionRunners
  const sessions = yield* Sessions
  const items = new Map<number, TranscriptItem>()
  let { seq } = yield* journal.position(id)
  let outcome: string | undefined

  const show = Effect.fnUntraced(function* (entries: readonly Entry[]) {
    const folded = entries.map((entry) => {
      const item = fold(items.get(entry.item), entry)
      items.set(entry.item, item)
      if (item.type === 'finish') outcome = item.reason
      seq = entry.seq
      return [entry, item] as const
    })
    yield* printer(folded)
    for (const [{ part }, item] of folded) {
      const message = messageFor(part, item, json)
      if (message) yield* tellAbout(label, message)
    }
  }, Effect.uninterruptible)

  const watching = yield* Effect.forkDetach(Stream.runForEach(journal.watch(id, seq), show))
  const showTheRest = Fiber.interrupt(watching).pipe(
    Effect.andThen(() => Stream.runForEach(journal.entries(id, seq), show)),
  )
  yield* sessions.prompt(id, [{ type: 'text', text: prompt }]).pipe(
    Effect.andThen(sessions.idle(id)),
    Effect.onInterrupt(() => Effect.andThen(sessions.stop(id), sessions.idle(id))),
    Effect.onExit(() => showTheRest),
  )
  const problem = live.find(id)?.state.now.problem
  if (problem) return yield* new WeftError(problem)
  return outcome !== 'error' && outcome !== 'interrupted' && outcome !== 'refusal'
})

export const command: Command = Effect.fnUntraced(function* (args) {
  const request = yield* readRunArguments(args)
  const sessions = yield* sessionsFor(request)
  const several = sessions.length > 1
  for (const { id, agent, cwd } of sessions) {
    yield* request.json
      ? print(JSON.stringify({ type: 'session', id, agent, cwd }))
      : tell(`Session ${id}: ${agent} in ${cwd}`)
  }
  yield* answerRequests

  const printerFor = request.json ? jsonPrinter : several ? wholeTurnPrinter : streamingPrinter
  const results = yield* Effect.forEach(
    sessions,
    (session) => {
      const label = several ? `[${session.agent}] ` : ''
      const run = follow(session, request, printerFor(session), label)
      // One agent that cannot start does not stop the others.
      return several ? Effect.catch(run, ({ message }) => Effect.as(tellAbout(label, message), false)) : run
    },
    { concurrency: 'unbounded' },
  )
  return results.every(Boolean) ? 0 : 1
})
