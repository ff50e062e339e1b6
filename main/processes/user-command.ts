import { Effect } from 'effect'
import type { CommandRun } from '../../common/workspace.ts'
import { Secrets } from '../settings/index.ts'
import { TerminalEnvironment } from './environment/terminal-environment.ts'
import { inShell, type ProcessPlan } from './plan.ts'
import { runProcess } from './run.ts'

const OUTPUT_LIMIT = 32_000
const PROGRESS_MS = 250
const NOT_STARTED = 127
const KILLED = 137

/** Runs a line that the user configured, such as a set-up or a check, and reports its output so far as it goes. */
export const runUserCommand = Effect.fnUntraced(function* <E, R>(
  command: string,
  place: Pick<ProcessPlan, 'purpose' | 'boundary' | 'owner'> & { readonly cwd: string },
  onProgress: (run: CommandRun) => Effect.Effect<unknown, E, R>,
) {
  const env = yield* (yield* TerminalEnvironment).forPrograms(place.cwd)
  const { redactor } = yield* Secrets
  const startedAt = Date.now()
  let output = ''
  const append = (text: string): void => void (output = (output + text).slice(-2 * OUTPUT_LIMIT))
  const soFar = (): CommandRun => ({ command, output: redactor.text(output).slice(-OUTPUT_LIMIT) })
  yield* onProgress(soFar())

  let reported = output
  yield* Effect.suspend(() => (reported === output ? Effect.void : ((reported = output), onProgress(soFar())))).pipe(
    Effect.delay(PROGRESS_MS),
    Effect.forever,
    Effect.forkScoped,
  )
  const exitCode = yield* runProcess({ ...place, ...inShell(command), env }, { onOutput: append }).pipe(
    Effect.map(({ status }) => status ?? KILLED),
    Effect.catchTag('ProcessNotStarted', ({ message }) => Effect.sync(() => (append(message), NOT_STARTED))),
  )
  const run: CommandRun = { ...soFar(), exitCode, duration: Date.now() - startedAt }
  return run
}, Effect.scoped)
