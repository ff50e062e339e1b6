import { Cause, Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { servicesIn } from '../../services.ts'
import { describeProblem, SettingsFile } from '../../settings/index.ts'
import { dataFolderPath } from '../../storage/data-folder.ts'
import { type Command, printable, tell, UsageError } from './command.ts'
import { wrongUsage } from './usage.ts'

function report(cause: Cause.Cause<unknown>): number {
  if (Cause.hasInterruptsOnly(cause)) return 130
  const error = Cause.squash(cause)
  if (error instanceof UsageError) return wrongUsage(error.message)
  console.error(
    printable(
      `weft: ${error instanceof WeftError ? [error.message, error.detail ?? ''].join('\n').trim() : Cause.pretty(cause)}`,
    ),
  )
  return 1
}

const reportSettingsProblems = Effect.gen(function* () {
  const { file, problems, policyUnknown } = yield* (yield* SettingsFile).current
  for (const problem of problems) yield* tell(printable(`weft: ${describeProblem(file, problem)}`))
  if (policyUnknown) yield* tell('weft: Until the file is fixed, no rule or preset allows anything.')
})

/** Runs a program on the services and gives its exit status. A signal, or a reader that has left, ends it in good order. */
export async function runProgram(program: ReturnType<Command>): Promise<number> {
  const stop = new AbortController()
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort())
  process.stdout.on('error', () => stop.abort())
  const exit = await Effect.runPromiseExit(
    Effect.provide(Effect.scoped(Effect.andThen(reportSettingsProblems, program)), servicesIn(dataFolderPath())),
    {
      signal: stop.signal,
    },
  )
  return exit._tag === 'Success' ? (exit.value ?? 0) : report(exit.cause)
}
