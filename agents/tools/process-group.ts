import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { existsSync } from 'node:fs'
import spawn from 'cross-spawn'
import { onWindowsPath } from '../../common/windows-path.ts'
import { findBash } from './find-bash.ts'

const WATCH_INTERVAL_MS = 1000

/**
 * Ends the process group `$0` when its input ends without a line, as it does when this process dies, even by SIGKILL.
 * Programs such as `timeout` put their children in groups of their own, so those of all descendants go too.
 */
const KEEPER = `read -r _ && exit
groups=$(ps -A -o pid= -o ppid= -o pgid= | awk -v top="$0" '
  { parent[$1] = $2; group[$1] = $3 }
  END {
    for (pid in group)
      for (at = pid; at + 0 > 1 && (at in group); at = parent[at])
        if (group[at] == top) { print "-" group[pid]; break }
  }' | sort -u)
kill -s TERM -- \${groups:--$0}
sleep 0.5
kill -s KILL -- \${groups:--$0}`

export interface RunningCommand {
  readonly child: ChildProcessWithoutNullStreams
  /** Ends the command with all that it has started. */
  stop(this: void): void
}

/** Where and how a session's programs start. */
export interface Origin {
  readonly cwd: string
  readonly env: NodeJS.ProcessEnv
  /** Goes before every program. It is how a sandbox confines them. */
  readonly prefix: readonly string[]
}

function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal)
  } catch {
    return false
  }
}

const isWindows = process.platform === 'win32'

/** Starts a program in a process group of its own. For one that soon ends by itself, and so needs no keeper. */
export function startBriefProgram(words: readonly string[], { cwd, env, prefix }: Origin): RunningCommand {
  const [program = '', ...args] = [...prefix, ...words]
  const file = isWindows ? onWindowsPath(program, env, existsSync) : program
  const child = spawn(file, args, { cwd, env, detached: !isWindows, windowsHide: true }) as RunningCommand['child']
  child.stdin.on('error', () => {})
  function stop(): void {
    if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return
    if (isWindows)
      spawn('taskkill', ['/pid', String(child.pid), '/T', '/F'], { windowsHide: true }).on('error', () => {})
    else signalGroup(child.pid, 'SIGKILL')
  }
  return { child, stop }
}

/** Git's Bash halves the backslashes in an argument and cuts it off at 8 KB, so on Windows the line is its input. */
export const bashCall = (bash: string, line: string, onWindows = isWindows): { words: string[]; input?: string } =>
  onWindows
    ? { words: [bash, '-c', 'eval "$(cat)" 2>&1 </dev/null'], input: line }
    : { words: ['/bin/sh', '-c', 'exec "$0" -c "$1" 2>&1 </dev/null', bash, line] }

/** Starts a command line with no input. Its errors come with its output, in order. */
export function startCommand(line: string, origin: Origin, until: AbortSignal): RunningCommand {
  const { words, input } = bashCall(findBash(origin.env), line)
  const running = startProgram(words, origin, until)
  running.child.stdin.end(input)
  return running
}

/** Starts a program that ends, with whatever it leaves in the background, when `until` fires or this process dies. */
export function startProgram(words: readonly string[], origin: Origin, until: AbortSignal): RunningCommand {
  const running = startBriefProgram(words, origin)
  const { child } = running
  if (isWindows || child.pid === undefined) {
    until.addEventListener('abort', running.stop)
    child.once('close', () => until.removeEventListener('abort', running.stop))
    return running
  }
  const { pid } = child
  const keeper = spawn('/bin/sh', ['-c', KEEPER, String(pid)], {
    env: { PATH: `/usr/bin:/bin:${origin.env.PATH ?? ''}` },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  }) as RunningCommand['child']
  keeper.on('error', () => {}).stdin.on('error', () => {})
  let isGone = false
  const watch = setInterval(releaseIfGone, WATCH_INTERVAL_MS).unref()

  // Once a group is empty its id can be given to another, so it is never signalled again.
  function releaseIfGone(): void {
    if (isGone || signalGroup(pid, 0)) return
    isGone = true
    clearInterval(watch)
    until.removeEventListener('abort', stop)
    if (keeper.stdin.writable) keeper.stdin.end('\n')
  }

  function stop(): void {
    if (isGone) return
    const hasKeeper = keeper.pid !== undefined && keeper.exitCode === null && keeper.signalCode === null
    if (hasKeeper) keeper.stdin.end()
    else signalGroup(pid, 'SIGKILL')
  }

  child.once('exit', releaseIfGone)
  until.addEventListener('abort', stop)
  return { child, stop }
}
