import { Data } from 'effect'
import { messageOf } from '../../common/errors.ts'
import { isFolder } from '../paths.ts'
import type { Boundary } from './sandbox/boundary.ts'

export type Variables = Readonly<Record<string, string>>

/** Why a process is started. A `tool` is a program such as git, which answers and exits. */
export type Purpose = 'agent' | 'worker' | 'command' | 'set-up' | 'check' | 'install' | 'login' | 'terminal' | 'tool'

/** Whose work a process does. */
export interface Owner {
  readonly sessionId?: string
  readonly taskId?: string
}

/** Inherited by all that a session's agent starts, so that those processes can be listed. */
export const SESSION_VARIABLE = 'WEFT_SESSION'

export const ownerVariables = ({ sessionId }: Owner = {}): Variables =>
  sessionId ? { [SESSION_VARIABLE]: sessionId } : {}

export interface ProcessPlan {
  readonly purpose: Purpose
  readonly command: string
  readonly args: readonly string[]
  readonly cwd?: string
  /** The whole environment. Nothing is inherited. */
  readonly env: Variables
  readonly boundary?: Boundary
  readonly owner?: Owner
  /** Names it in the log, such as "git commit". Arguments are never logged, since they can hold the user's text. */
  readonly name?: string
  /** `command` is a line for cmd.exe. See `inShell`. */
  readonly shell?: boolean
}

/** The part of a plan that runs a command line in the system's shell. */
export const inShell = (line: string): Pick<ProcessPlan, 'command' | 'args' | 'shell'> =>
  process.platform === 'win32' ? { command: line, args: [], shell: true } : { command: '/bin/sh', args: ['-c', line] }

export class ProcessNotStarted extends Data.TaggedError('ProcessNotStarted')<{
  readonly message: string
  readonly reason: 'missing' | 'missing-folder' | 'not-executable' | 'spawn-failed'
}> {}

/** The system reports a missing folder and a missing program with the same code. */
export function whyNotStarted(cwd: string | undefined, error: unknown): ProcessNotStarted['reason'] {
  if (cwd !== undefined && !isFolder(cwd)) return 'missing-folder'
  const { code } = error as NodeJS.ErrnoException
  return code === 'ENOENT' ? 'missing' : code === 'EACCES' ? 'not-executable' : 'spawn-failed'
}

export function notStarted({ command, cwd }: ProcessPlan, error: unknown): ProcessNotStarted {
  const reason = whyNotStarted(cwd, error)
  const cause = {
    missing: 'is not installed, or is not on the PATH.',
    'missing-folder': `did not start: the folder ${cwd} does not exist.`,
    'not-executable': 'is not executable. Check its permissions.',
    'spawn-failed': `did not start: ${messageOf(error)}`,
  }[reason]
  return new ProcessNotStarted({ reason, message: `${command} ${cause}` })
}
