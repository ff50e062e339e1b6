import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'
import { notStarted, type ProcessNotStarted, type ProcessPlan, type Variables } from './plan.ts'
import { onPipes, Processes } from './processes.ts'

const STDERR_KEPT = 8000
/** How long streamed output may still arrive after the exit. A process that was left running keeps the pipes open. */
const DRAIN_MS = 500

export interface RunOptions {
  readonly input?: string | Buffer
  /** Gets stdout and stderr as they arrive. They are then left out of the result. */
  readonly onOutput?: (text: string) => void
  /** Stops the program once it has printed this many bytes. */
  readonly limit?: number
}

export interface Finished {
  /** Null if a signal ended it. */
  readonly status: number | null
  readonly stdout: Buffer
  /** Only its end. */
  readonly stderr: string
  /** It was stopped at the limit. */
  readonly cut: boolean
}

/** Runs a program to its end. Interrupting it ends the program and all that it started. */
export const runProcess = Effect.fnUntraced(function* (
  plan: ProcessPlan,
  { input, onOutput, limit = Infinity }: RunOptions = {},
) {
  const start = yield* (yield* Processes).prepare(plan, onPipes)
  return yield* Effect.callback<Finished, ProcessNotStarted>((resume) => {
    const fail = (error: unknown): void => resume(Effect.fail(notStarted(plan, error)))
    const chunks: Buffer[] = []
    let size = 0
    let stderr = ''
    const finish = (status: number | null): void =>
      resume(Effect.succeed({ status, stdout: Buffer.concat(chunks), stderr, cut: size > limit }))

    try {
      const child = start().on('error', fail).on('close', finish)
      // A program that exits without reading its input explains itself through its status.
      child.stdin.on('error', () => {}).end(input)
      child.stderr
        .setEncoding('utf8')
        .on('data', onOutput ?? ((text) => (stderr = (stderr + text).slice(-STDERR_KEPT))))
      if (onOutput) {
        child.stdout.setEncoding('utf8').on('data', onOutput)
        child.on('exit', (status) => setTimeout(finish, DRAIN_MS, status).unref())
      } else {
        child.stdout.on('data', (chunk: Buffer) => {
          chunks.push(chunk)
          if ((size += chunk.length) > limit) child.kill()
        })
      }
    } catch (error) {
      fail(error)
    }
  })
}, Effect.scoped)

/** For a caller that only shows why a program did not start. */
export const explainNotStarted = ({ message }: ProcessNotStarted | WeftError): WeftError => new WeftError({ message })

/** Runs Weft's own Node, which in the desktop app is Electron. */
export const runNode = (args: readonly string[], env: Variables): Effect.Effect<Finished, WeftError> =>
  runProcess({
    purpose: 'tool',
    name: 'node',
    command: process.execPath,
    args,
    env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
  }).pipe(Effect.mapError(explainNotStarted))
