import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import type { Readable, Writable } from 'node:stream'
import { setImmediate as nextTask } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import spawn from 'cross-spawn'
import { messageOf } from '../../../common/errors.ts'
import { whyNotStarted } from '../../processes/plan.ts'
import { within } from '../deadline.ts'
import { AgentUnavailable, type ProcessReport } from '../errors.ts'
import { callListener } from '../listener.ts'
import type { AcpProfile } from '../profiles/profile.ts'
import type { ConnectAgentOptions, Spawner } from '../types/connection.ts'
import { CommandWatch } from './command-watch.ts'
import { ProcessTree } from '../../processes/system/process-tree.ts'

const TAIL_CHARACTERS = 4096
const TAIL_LINES = 20
/** How long an agent gets to leave by itself after the end of its input. */
const END_OF_INPUT_MS = 1000
/** How long the pipes may outlast the process, or the process its stdout. Its children can keep the pipes open. */
const LAST_OUTPUT_MS = 250

/** What must not outlive a host that exits without closing its scopes. */
const liveTrees = new Set<ProcessTree>()
const killLiveTrees = (): void => liveTrees.forEach((tree) => tree.killNow())

const lastLines = (text: string): string =>
  stripVTControlCharacters(text).trim().split(/\r?\n/).slice(-TAIL_LINES).join('\n')

export function describeExit({ exitCode, signal }: ProcessReport): string {
  if (signal) return `was ended by ${signal}`
  return exitCode === undefined ? 'closed its output' : `exited with status ${exitCode}`
}

export function unavailable({ agent, name, command, npm }: AcpProfile, cwd: string, error: unknown): AgentUnavailable {
  const reason = whyNotStarted(cwd, error)
  const install = npm ? `Install it with "npm install -g ${npm.package}"` : 'Install it'
  const cause = {
    missing: `the command ${command} was not found. ${install}, or give its full path.`,
    'missing-folder': `the folder ${cwd} does not exist.`,
    'not-executable': `${command} is not executable. Check its permissions.`,
    'spawn-failed': `${messageOf(error)}. Check its command and arguments.`,
  }[reason]
  return new AgentUnavailable({ agent, command, reason, message: `${name} could not start: ${cause}` })
}

const spawnAgent: Spawner = (command, args, { cwd, env }) =>
  // A session of its own keeps the terminal's Ctrl+C from the agent, and marks all that it starts.
  spawn(command, args, {
    cwd,
    env: { ...env },
    detached: process.platform !== 'win32',
    windowsHide: true,
  }) as ChildProcessWithoutNullStreams

/** An agent's program and everything that it starts. */
export class AgentProcess {
  readonly pid: number
  readonly stdin: Writable
  readonly stdout: Readable
  readonly commands: CommandWatch
  /** Resolves once the program has exited or closed its output, and its last output has been read. */
  readonly gone: Promise<void>
  /** On Windows a missing command shows only after `cmd.exe` has started and exited. */
  startError: unknown
  readonly #child: ChildProcessWithoutNullStreams
  readonly #tree: ProcessTree
  readonly #killGraceMs: number
  readonly #exited: Promise<void>
  #stderr = ''
  #noise = ''
  #stopped: Promise<void> | undefined

  static async start(profile: AcpProfile, options: ConnectAgentOptions, killGraceMs: number): Promise<AgentProcess> {
    const child = (options.spawn ?? spawnAgent)(profile.command, profile.args, { cwd: options.cwd, env: options.env })
    if (child.pid === undefined) throw (await once(child, 'error'))[0]
    callListener(options.onSpawn, child.pid)
    return new AgentProcess(child, child.pid, killGraceMs, options.onStderr)
  }

  private constructor(
    child: ChildProcessWithoutNullStreams,
    pid: number,
    killGraceMs: number,
    onStderr: ConnectAgentOptions['onStderr'],
  ) {
    this.pid = pid
    this.stdin = child.stdin
    this.stdout = child.stdout
    this.#child = child
    this.#killGraceMs = killGraceMs
    this.#tree = new ProcessTree(pid)
    this.commands = new CommandWatch(this.#tree, pid)
    if (liveTrees.size === 0) process.on('exit', killLiveTrees)
    liveTrees.add(this.#tree)

    // A broken pipe is reported as the exit that caused it.
    for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.on('error', () => {})
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text.slice(-TAIL_CHARACTERS)).slice(-TAIL_CHARACTERS)
      callListener(onStderr, text)
    })
    child.on('error', (error) => (this.startError = error))
    this.#exited = new Promise((resolve) => child.once('exit', () => resolve()).once('error', () => resolve()))
    const closed = new Promise((resolve) => child.once('close', resolve))
    const silent = new Promise((resolve) => child.stdout.once('close', resolve))
    this.gone = Promise.race([this.#exited, silent])
      .then(() => within(LAST_OUTPUT_MS, closed))
      .then(() => nextTask())
  }

  get report(): ProcessReport {
    const { exitCode, signalCode } = this.#child
    return { exitCode: exitCode ?? undefined, signal: signalCode ?? undefined, stderr: lastLines(this.#stderr) }
  }

  /** The last lines of stdout that were not messages, such as a usage text. */
  get noise(): string {
    return lastLines(this.#noise)
  }

  noteNoise(line: string): void {
    if (this.#noise.length > 2 * TAIL_CHARACTERS) this.#noise = this.#noise.slice(-TAIL_CHARACTERS)
    this.#noise += `${line.slice(0, TAIL_CHARACTERS)}\n`
  }

  onExit(listener: () => void): void {
    void this.#exited.then(listener)
  }

  /** Takes note of the processes started so far, so that they are found even if the agent crashes. */
  noteChildren(): void {
    void this.#tree.scan()
  }

  stop(): Promise<void> {
    return (this.#stopped ??= this.#stop())
  }

  async #stop(): Promise<void> {
    await this.#tree.scan()
    this.stdin.end()
    await within(Math.min(END_OF_INPUT_MS, this.#killGraceMs), this.#exited)
    await this.#tree.stop(this.#killGraceMs)
    await within(LAST_OUTPUT_MS, this.#exited)
    for (const pipe of [this.stdin, this.stdout, this.#child.stderr]) pipe.destroy()
    liveTrees.delete(this.#tree)
    if (liveTrees.size === 0) process.off('exit', killLiveTrees)
  }
}
