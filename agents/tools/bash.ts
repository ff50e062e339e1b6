import { existsSync } from 'node:fs'
import { PassThrough } from 'node:stream'
import * as z from 'zod'
import { exitStatus, forModel, onOutput } from './command-output.ts'
import { defineTool } from './define.ts'
import { Ends } from './limits.ts'
import { type RunningCommand, startCommand } from './process-group.ts'

const DEFAULT_SECONDS = 120
const MAX_SECONDS = 3600
/** Linux takes no more in one argument. */
const MAX_COMMAND_BYTES = 131_000
/** How much output the client gets as it happens, in characters. After that it gets the end. */
const LIVE_LIMIT = 2_000_000
/** How long a new job is watched, so that one that fails at once says so in the same call. */
const JOB_START_SECONDS = 0.3

/** Splits a command's output into what the client sees now and what the model reads later. */
function collect(running: RunningCommand): { live: PassThrough; result: Ends; end(note?: string): void } {
  const live = new PassThrough({ encoding: 'utf8' })
  const [result, late] = [new Ends(), new Ends()]
  let sent = 0
  onOutput(running, (text) => {
    if (live.writableEnded) return
    result.add(text)
    if ((sent += text.length) <= LIVE_LIMIT) live.write(text)
    else late.add(text)
  })
  return {
    live,
    result,
    end(note = '') {
      result.add(note)
      live.end(late.toString() + note)
    },
  }
}

export const bash = defineTool({
  name: 'bash',
  description:
    'Runs a Bash command line in the working folder and returns its output. Each call has a new shell, with no terminal and no input.',
  input: z.object({
    command: z
      .string()
      .min(1)
      .refine((line) => Buffer.byteLength(line) <= MAX_COMMAND_BYTES, 'Too long. Put it in a file with write_file.'),
    timeout: z
      .number()
      .positive()
      .optional()
      .describe(`Seconds until the command is stopped: ${DEFAULT_SECONDS} unless given, ${MAX_SECONDS} at most.`),
    background: z
      .boolean()
      .optional()
      .describe('For a server, a watcher or a long run: starts it as a job, with no time limit.'),
  }),
  describe: ({ command }) => ({ kind: 'execute', title: command }),
  async *run({ command, timeout = DEFAULT_SECONDS, background }, place, { cancelSignal, toolUse }) {
    const { cwd, env, prefix, session, jobs } = place
    if (!existsSync(cwd)) throw new Error(`The working folder ${cwd} no longer exists.`)
    const running = startCommand(command, { cwd, env: { ...env, PWD: cwd }, prefix }, session.closed)
    if (background) return await jobs.add(running).report(JOB_START_SECONDS, cancelSignal)
    const output = collect(running)
    const seconds = Math.min(timeout, MAX_SECONDS)
    let timeoutNote: string | undefined
    const timer = setTimeout(() => {
      timeoutNote = `\n[Timed out: stopped at the time limit of ${seconds} s. Give a longer timeout, or set background.]\n`
      running.stop()
    }, seconds * 1000)
    cancelSignal.addEventListener('abort', running.stop)

    const exited = exitStatus(running).finally(() => {
      clearTimeout(timer)
      cancelSignal.removeEventListener('abort', running.stop)
      output.end(timeoutNote)
    })
    // A failure to start is thrown below, unless a cancel has ended this generator by then.
    exited.catch(() => {})
    yield* output.live

    const exitCode = await exited
    session.setRawOutput(toolUse.toolUseId, { exitCode })
    const text = forModel(output.result.toString())
    if (exitCode !== 0 || timeoutNote) throw new Error(`exit status ${exitCode}\n${text}`.trimEnd())
    return text || '[Exit status 0, no output]'
  },
})
