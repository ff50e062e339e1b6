import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { Effect } from 'effect'
import type * as NodePty from 'node-pty'
import { messageOf, WeftError } from '../../common/errors.ts'
import type { TerminalSize } from '../../common/terminal.ts'
import { notStarted, type ProcessPlan } from './plan.ts'
import { Processes } from './processes.ts'
import { explainNotStarted } from './run.ts'

export type Pty = NodePty.IPty

export interface PtyListeners {
  readonly onOutput: (text: string) => void
  /** As a shell would give it: 128 and the signal's number, if a signal ended the program. */
  readonly onExit: (status: number) => void
}

/** A native addon cannot be bundled, so the build copies the package beside the bundle. */
const loadAddon = Effect.try({
  try: (): typeof NodePty => {
    const copy = join(import.meta.dirname, 'node-pty')
    return createRequire(copy)(existsSync(copy) ? copy : 'node-pty')
  },
  catch: (error) =>
    new WeftError({
      message: `Weft cannot open a terminal on this system (${process.platform}, ${process.arch}).`,
      detail: messageOf(error),
    }),
})

/** Starts a program on a pseudo-terminal. Closing the scope hangs up, and ends all that the program started. */
export const startOnPty = Effect.fnUntraced(function* (
  plan: ProcessPlan,
  { columns, rows }: TerminalSize,
  { onOutput, onExit }: PtyListeners,
) {
  const { spawn } = yield* loadAddon
  const start = yield* (yield* Processes).prepare(plan, ({ command, args, cwd, env }) => {
    const options = { name: 'xterm-256color', cols: columns, rows, cwd, env: { ...env, COLORTERM: 'truecolor' } }
    const pty = spawn(command, [...args], options)
    const child = { pty, pid: pty.pid, exitCode: null as number | null, signalCode: null, hangUp: () => pty.kill() }
    pty.onData(onOutput)
    pty.onExit(({ exitCode, signal }) => onExit((child.exitCode = signal ? 128 + signal : exitCode)))
    return child
  })
  return yield* Effect.try({ try: () => start().pty, catch: (error) => explainNotStarted(notStarted(plan, error)) })
})
