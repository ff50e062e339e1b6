import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'

/** Pids are reused, so a process is known by its pid and the time at which it started. */
export interface ProcessIdentity {
  readonly pid: number
  readonly started: string
}

const output = (command: string, args: string[]): string =>
  execFileSync(command, args, {
    encoding: 'utf8',
    windowsHide: true,
    stdio: ['ignore', 'pipe', 'ignore'],
    env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' },
  }).trim()

function linuxStartTime(pid: number): string {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8')
  // The fields follow the program's name, which may hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
  if (fields[0] === 'Z') return ''
  return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${fields[19]}`
}

function startTime(pid: number): string {
  if (process.platform === 'linux') return linuxStartTime(pid)
  if (process.platform !== 'win32') return output('ps', ['-o', 'lstart=', '-p', String(pid)])
  return output('powershell.exe', ['-NoProfile', '-Command', `(Get-Process -Id ${pid}).StartTime.ToFileTimeUtc()`])
}

/** Undefined when no such process runs. */
export function processIdentity(pid: number): ProcessIdentity | undefined {
  try {
    const started = startTime(pid)
    return started ? { pid, started } : undefined
  } catch {
    return undefined
  }
}

let own: ProcessIdentity | undefined
export const ownIdentity = (): ProcessIdentity => (own ??= { pid: process.pid, started: startTime(process.pid) })

export const isAlive = ({ pid, started }: ProcessIdentity): boolean =>
  (pid === process.pid ? ownIdentity() : processIdentity(pid))?.started === started
