import { Effect } from 'effect'
import type { CommandRun } from '../../common/workspace.ts'
import { Secrets } from '../settings/index.ts'
import { TerminalEnvironment } from './environment/terminal-environment.ts'
import { OutputEnd } from './output-end.ts'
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
  const output = new OutputEnd((yield* Secrets).redactor, OUTPUT_LIMIT)
  const startedAt = Date.now()

  let reported = ''
  const report = Effect.suspend(() => onProgress({ command, output: (reported = output.text) }))
  yield* report
  yield* Effect.suspend(() => (reported === output.text ? Effect.void : report)).pipe(
    Effect.delay(PROGRESS_MS),
    Effect.forever,
    Effect.forkScoped,
  )
  const exitCode = yield* runProcess({ ...place, ...inShell(command), env }, { onOutput: output.add }).pipe(
    Effect.map(({ status }) => status ?? KILLED),
    Effect.catchTag('ProcessNotStarted', ({ message }) => Effect.sync(() => (output.add(message), NOT_STARTED))),
  )
  const run: CommandRun = { command, output: output.final, exitCode, duration: Date.now() - startedAt }
  return run
}, Effect.scoped)
