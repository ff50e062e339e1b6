import { spawn } from 'node:child_process'
import { Deferred, Effect } from 'effect'
import type { CommandRun } from '../../../common/workspace.ts'
import { TerminalEnvironment } from '../../agents/environment/index.ts'
import { stopProcessTree } from '../../kit/index.ts'
import { Secrets } from '../../settings/index.ts'

const OUTPUT_LIMIT = 32_000
const PROGRESS_MS = 250
/** How long output may still arrive after the shell has exited. A process that it left running keeps the pipes open. */
const DRAIN_MS = 500
const NOT_STARTED = 127
const KILLED = 137

/** Runs one of the user's commands in a shell. Nothing that it started outlives it, or an interruption. */
export const runCommand = Effect.fnUntraced(function* <E, R>(
  command: string,
  cwd: string,
  onProgress: (run: CommandRun) => Effect.Effect<unknown, E, R>,
) {
  const env = yield* (yield* TerminalEnvironment).forPrograms(cwd)
  const { redactor } = yield* Secrets
  const startedAt = Date.now()
  const ended = yield* Deferred.make<number>()
  const end = (status: number | null): void => void Deferred.doneUnsafe(ended, Effect.succeed(status ?? KILLED))
  let output = ''
  const append = (text: string): void => void (output = (output + text).slice(-2 * OUTPUT_LIMIT))
  const soFar = (): CommandRun => ({ command, output: redactor.text(output).slice(-OUTPUT_LIMIT) })
  yield* onProgress(soFar())

  yield* Effect.acquireRelease(
    Effect.sync(() => {
      const detached = process.platform !== 'win32'
      const child = spawn(command, {
        cwd,
        env,
        shell: true,
        detached,
        windowsHide: true,
        stdio: ['ignore', 'pipe', 'pipe'],
      })
      for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', append)
      child.on('close', end).on('exit', (status) => setTimeout(end, DRAIN_MS, status).unref())
      return child.on('error', ({ message }) => {
        append(message)
        end(NOT_STARTED)
      })
    }),
    ({ pid }) => (pid === undefined ? Effect.void : Effect.promise(() => stopProcessTree(pid))),
  )

  let reported = output
  yield* Effect.suspend(() => (reported === output ? Effect.void : ((reported = output), onProgress(soFar())))).pipe(
    Effect.delay(PROGRESS_MS),
    Effect.forever,
    Effect.forkScoped,
  )
  const exitCode = yield* Deferred.await(ended)
  const run: CommandRun = { ...soFar(), exitCode, duration: Date.now() - startedAt }
  return run
}, Effect.scoped)
