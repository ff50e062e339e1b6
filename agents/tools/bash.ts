import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { constants } from 'node:os'
import { PassThrough } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import * as z from 'zod'
import { defineTool } from './define.ts'
import { Ends } from './limits.ts'
import { type RunningCommand, startCommand } from './process-group.ts'

const DEFAULT_SECONDS = 120
const MAX_SECONDS = 3600
/** Linux takes no more in one argument. */
const MAX_COMMAND_BYTES = 131_000
/** How much output the client gets as it happens, in characters. After that it gets the end. */
const LIVE_LIMIT = 2_000_000
/** A process in the background can hold the pipe open for ever, so output is awaited only this long after the exit. */
const DRAIN_MS = 200

async function exitStatus({ child }: RunningCommand): Promise<number> {
  const closed = new Promise((resolve) => child.once('close', resolve))
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals]
  await Promise.race([closed, sleep(DRAIN_MS)])
  return code ?? 128 + constants.signals[signal]
}

/** Splits a command's output into what the client sees now and what the model reads later. */
function collect({ child }: RunningCommand): { live: PassThrough; result: Ends; end(note?: string): void } {
  const live = new PassThrough({ encoding: 'utf8' })
  const [result, late] = [new Ends(), new Ends()]
  let sent = 0
  let isBinary = false

  function add(chunk: string): void {
    if (live.writableEnded || isBinary) return
    // `find -print0` and its like separate text with NUL. True binary also fails to decode.
    isBinary = chunk.includes('\0') && chunk.includes('\uFFFD')
    const text = isBinary ? '\n[Cut: the rest of the output is binary.]\n' : chunk.replaceAll('\0', '␀')
    result.add(text)
    if ((sent += text.length) <= LIVE_LIMIT) live.write(text)
    else late.add(text)
  }

  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', add)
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
    'Runs a command line in the working folder and returns its output. Each call has a new shell, with no terminal and no input. ' +
    'Start a server with a trailing & and send its output to a file.',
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
  }),
  describe: ({ command }) => ({ kind: 'execute', title: command }),
  async *run({ command, timeout = DEFAULT_SECONDS }, { cwd, env, session }, { cancelSignal, toolUse }) {
    if (!existsSync(cwd)) throw new Error(`The working folder ${cwd} no longer exists.`)
    const running = startCommand(command, { cwd, env: { ...env, PWD: cwd }, until: session.closed })
    const output = collect(running)
    const seconds = Math.min(timeout, MAX_SECONDS)
    let timeoutNote: string | undefined
    const timer = setTimeout(() => {
      timeoutNote = `\n[Timed out: stopped at the time limit of ${seconds} s.]\n`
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
    const text = output.result.toString().trimEnd()
    if (exitCode !== 0 || timeoutNote) throw new Error(`exit status ${exitCode}\n${text}`.trimEnd())
    return text || '[Exit status 0, no output]'
  },
})
