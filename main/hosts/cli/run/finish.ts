import { Deferred, Effect, Semaphore } from 'effect'
import type { Task } from '../../../../common/tasks.ts'
import { Tasks } from '../../../tasks/index.ts'
import { printJson } from '../command.ts'
import { describeResult, reportSteps } from '../land.ts'
import { seeLandThrough } from '../limits.ts'
import { tellAbout } from './printers.ts'

interface Wishes {
  readonly check?: string
  readonly land: boolean
  readonly json: boolean
}

const OUTPUT_SHOWN = 4000

const report = ({ json }: Wishes, { sessionId }: Task, update: object): ReturnType<typeof printJson> =>
  json ? printJson({ type: 'update', update, sessionId }) : Effect.void

/** Gives whether the check that was asked for has passed. */
const reportCheck = Effect.fnUntraced(function* (wishes: Wishes, task: Task, label: string) {
  const { check } = task
  if (check && check.status !== 'stale') {
    yield* report(wishes, task, { kind: 'check', ...check })
    const verdict = {
      passed: 'passed',
      refused: 'was stopped by the sandbox',
      failed: 'failed',
      running: 'is running',
    }[check.status]
    const output = check.status === 'passed' ? '' : `\n${check.output.slice(-OUTPUT_SHOWN).trimEnd()}`
    yield* tellAbout(label, `The check ${verdict}: ${check.command}${output}`)
  } else if (wishes.check !== undefined)
    yield* tellAbout(label, `The check did not run to its end. ${task.problem?.message ?? ''}`.trim())
  return wishes.check === undefined || check?.status === 'passed'
})

/** What follows the turns of `weft run`. Of several runs, the first that has changes and passes the check lands. */
export const makeFinish = Effect.fnUntraced(function* (wishes: Wishes) {
  const tasks = yield* Tasks
  const winner = yield* Deferred.make<string>()
  const oneAtATime = (yield* Semaphore.make(1)).withPermits(1)

  const land = Effect.fnUntraced(function* (task: Task, label: string) {
    if (yield* Deferred.isDone(winner)) return false
    if (!wishes.json) yield* reportSteps(task.id, label)
    const [first] = yield* tasks.land([task.id])
    if (!first) return false
    const result = yield* seeLandThrough(first)
    yield* report(wishes, task, { kind: 'land', ...result })
    yield* tellAbout(label, describeResult(result))
    if (result.landed) yield* Deferred.succeed(winner, task.sessionId)
    return result.landed
  }, Effect.scoped)

  return {
    /** Gives whether all that was asked for went well. */
    finish: Effect.fnUntraced(function* (task: Task, label: string) {
      const passed = yield* reportCheck(wishes, task, label)
      return passed && wishes.land ? yield* oneAtATime(land(task, label)) : passed
    }),
    /** Ends when another session's run has landed. */
    beaten: (sessionId: string): Effect.Effect<void> =>
      Effect.flatMap(Deferred.await(winner), (id) => (id === sessionId ? Effect.never : Effect.void)),
  }
})
