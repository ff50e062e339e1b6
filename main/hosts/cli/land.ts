import { Effect, Stream } from 'effect'
import type { LandingStep, LandResult } from '../../../common/tasks.ts'
import { Tasks } from '../../tasks/index.ts'
import { type Command, parseArguments, print, printable, printJson, tell, UsageError } from './command.ts'
import { seeLandThrough } from './limits.ts'
import { answerRequests } from './run/ask.ts'

const SLOW_STEPS: Partial<Record<LandingStep, string>> = {
  draft: 'The agent is writing the commit message.',
  resolve: 'The agent is resolving a conflict.',
  check: 'Running the check.',
  mend: 'The check failed, and the agent is mending that.',
}

/** Says on stderr what a Land is waiting for, until the scope closes. */
export const reportSteps = Effect.fnUntraced(function* (id: string, label: string) {
  const steps = Stream.changes(Stream.map((yield* Tasks).watchOne(id), ({ landing }) => landing && SLOW_STEPS[landing]))
  yield* Effect.forkScoped(
    Effect.ignore(Stream.runForEach(steps, (text) => (text ? tell(`${label}${text}`) : Effect.void))),
  )
})

export const describeResult = ({ landed, message, notes }: LandResult): string =>
  printable([landed ? message : `Not landed. ${message}`, ...notes].join('\n'))

export const command: Command = Effect.fnUntraced(function* (args) {
  const { values, positionals: ids } = yield* parseArguments(args, {
    message: { type: 'string', short: 'm' },
    target: { type: 'string' },
    'keep-commits': { type: 'boolean', default: false },
    json: { type: 'boolean', default: false },
  })
  const { message, target, json } = values
  if (ids.length === 0) return yield* new UsageError({ message: 'Name the tasks to land. See weft tasks.' })
  if (message?.trim() === '') return yield* new UsageError({ message: 'The commit message is empty.' })

  yield* answerRequests
  if (!json) yield* Effect.forEach(ids, (id) => reportSteps(id, `${id}: `))
  const options = { message, target, keepCommits: values['keep-commits'] }
  const firsts = yield* (yield* Tasks).land(ids, options)
  const results = yield* Effect.forEach(firsts, (first) => seeLandThrough(first, options), { concurrency: 'unbounded' })
  if (json) yield* printJson(results, 2)
  for (const result of results) {
    const line = `${result.id}: ${describeResult(result)}`
    if (!result.landed) yield* tell(line)
    else if (!json) yield* print(line)
  }
  return results.every(({ landed }) => landed) ? 0 : 1
})
