import { type ChildProcessByStdio, spawn } from 'node:child_process'
import type { Readable } from 'node:stream'
import which from 'which'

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
  readonly child: ChildProcessByStdio<null, Readable, Readable>
  /** Ends the command with all that it has started. */
  stop(this: void): void
}

interface Options {
  readonly cwd: string
  readonly env: NodeJS.ProcessEnv
  /** Ends whatever the command has left running in the background. */
  readonly until: AbortSignal
}

function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal)
  } catch {
    return false
  }
}

function startOnWindows(command: string, { cwd, env }: Options): RunningCommand {
  const shell = which.sync('bash', { nothrow: true }) ?? true
  const child = spawn(command, { cwd, env, shell, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true })
  const stop = (): void =>
    void spawn('taskkill', ['/pid', String(child.pid), '/T', '/F'], { windowsHide: true }).on('error', () => {})
  return { child, stop }
}

/** Runs a command line in a process group of its own, which never outlives this process. */
export function startCommand(command: string, options: Options): RunningCommand {
  if (process.platform === 'win32') return startOnWindows(command, options)
  const { cwd, env, until } = options
  const shell = which.sync('bash', { nothrow: true }) ?? '/bin/sh'
  // One pipe for both streams keeps their lines in order.
  const child = spawn('/bin/sh', ['-c', 'exec "$0" -c "$1" 2>&1', shell, command], {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const { pid } = child
  if (pid === undefined) return { child, stop() {} }

  const keeper = spawn('/bin/sh', ['-c', KEEPER, String(pid)], {
    env: { PATH: `/usr/bin:/bin:${env.PATH ?? ''}` },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  keeper.on('error', () => {}).stdin.on('error', () => {})
  let isGone = false
  const watch = setInterval(releaseIfGone, WATCH_INTERVAL_MS).unref()

  // Once a group is empty its id can be given to another, so it is never signalled again.
  function releaseIfGone(): void {
    if (isGone || signalGroup(pid as number, 0)) return
    isGone = true
    clearInterval(watch)
    until.removeEventListener('abort', stop)
    if (keeper.stdin.writable) keeper.stdin.end('\n')
  }

  function stop(): void {
    if (isGone) return
    const hasKeeper = keeper.pid !== undefined && keeper.exitCode === null && keeper.signalCode === null
    if (hasKeeper) keeper.stdin.end()
    else signalGroup(pid as number, 'SIGKILL')
  }

  child.once('exit', releaseIfGone)
  until.addEventListener('abort', stop)
  return { child, stop }
}
