import { Effect } from 'effect'
import type { Diagnosis } from '../../common/doctor.ts'
import { runProcess, TerminalEnvironment } from '../processes/index.ts'
import { Sandbox } from '../sandbox/index.ts'
import type { Services } from '../services.ts'
import { describeProblem, SettingsFile } from '../settings/index.ts'

/** Gives nothing when all is well. */
type Check = Effect.Effect<{ readonly problem: string; readonly fix?: string } | undefined, never, Services>

const git: Check = Effect.gen(function* () {
  const env = yield* (yield* TerminalEnvironment).forPrograms()
  const failure = yield* runProcess({ purpose: 'tool', command: 'git', args: ['--version'], env }).pipe(
    Effect.map(({ status, stderr }) => (status === 0 ? undefined : `git does not run. ${stderr.trim()}`)),
    Effect.catch(({ message }) => Effect.succeed(message)),
  )
  return failure === undefined ? undefined : { problem: `${failure} Checkpoints and worktrees need it.` }
})

const settings: Check = Effect.gen(function* () {
  const { file, problems } = yield* (yield* SettingsFile).current
  return problems[0] && { problem: describeProblem(file, problems[0]) }
})

const CHECKS: Readonly<Record<string, Check>> = {
  sandbox: Effect.flatMap(Sandbox, ({ problem }) => problem),
  git,
  settings,
}

/** Tries each thing that Weft needs of the machine. */
export const diagnose: Effect.Effect<Diagnosis[], never, Services> = Effect.forEach(
  Object.entries(CHECKS),
  ([name, check]) =>
    Effect.map(check, (found) => ({ name, ok: !found, problem: found?.problem ?? null, fix: found?.fix ?? null })),
  { concurrency: 'unbounded' },
)
