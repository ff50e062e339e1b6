import { Cause, Effect } from 'effect'
import { failureOf, WeftError } from '../../../common/errors.ts'
import { servicesIn } from '../../services.ts'
import { describeProblem, SettingsFile } from '../../settings/index.ts'
import { Blanking } from '../../storage/blanking.ts'
import { dataFolderPath } from '../../storage/data-folder.ts'
import { type Command, printable, tell, UsageError } from './command.ts'
import { wrongUsage } from './usage.ts'

function explanationOf(error: unknown): string | undefined {
  if (error instanceof WeftError) return [error.message, error.detail ?? ''].join('\n').trim()
  const lostFolder = error instanceof Error && 'syscall' in error && error.syscall === 'uv_cwd'
  return lostFolder ? 'The current folder no longer exists. Change to another one.' : undefined
}

function report(cause: Cause.Cause<unknown>): number {
  if (Cause.hasInterruptsOnly(cause)) return 130
  const error = Cause.squash(cause)
  if (error instanceof UsageError) return wrongUsage(error.message)
  console.error(printable(`weft: ${explanationOf(error) ?? Cause.pretty(cause)}`))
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
  let unwritten: Error | undefined
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') unwritten = error
    stop.abort()
  })
  // The work goes on when nobody reads the messages.
  process.stderr.on('error', () => {})
  const exit = await Effect.andThen(reportSettingsProblems, program).pipe(
    Effect.scoped,
    Effect.catchTag('WeftError', (error) =>
      Effect.flatMap(Blanking, (blank) => new WeftError(blank(failureOf(error)))),
    ),
    Effect.provide(servicesIn(dataFolderPath())),
    (all) => Effect.runPromiseExit(all, { signal: stop.signal }),
  )
  if (unwritten) return report(Cause.fail(new WeftError({ message: `The output is incomplete: ${unwritten.message}` })))
  return exit._tag === 'Success' ? (exit.value ?? 0) : report(exit.cause)
}
