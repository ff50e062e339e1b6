import { execFile, execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { uptime } from 'node:os'
import { promisify } from 'node:util'

export interface ProcessEntry {
  readonly pid: number
  readonly parent: number
  /** The process that leads its session, or its group where sessions cannot be read. Missing on Windows. */
  readonly leader?: number
  /** Tells this process from a later one with the same pid. */
  readonly stamp: string
  /** Epoch milliseconds. */
  readonly startedAt: number
}

/** Linux reports times in hundredths of a second, whatever its clock ticks at. */
const MS_PER_TICK = 10

/** Start times come in hundredths of a second on Linux, and in whole seconds from `ps`. */
export const CLOCK_SLACK_MS = process.platform === 'darwin' ? 1000 : 20

let bootId: string | undefined

function readProc(only?: number): ProcessEntry[] {
  const bootedAt = Date.now() - uptime() * 1000
  bootId ??= readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()
  return (only === undefined ? readdirSync('/proc') : [String(only)]).flatMap((name) => {
    if (!/^\d+$/.test(name)) return []
    try {
      const stat = readFileSync(`/proc/${name}/stat`, 'utf8')
      const [state, parent, , session, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
      if (state === 'Z') return []
      const stamp = `${bootId} ${rest[15]}`
      const startedAt = bootedAt + Number(rest[15]) * MS_PER_TICK
      return [{ pid: Number(name), parent: Number(parent), leader: Number(session), stamp, startedAt }]
    } catch {
      return [] // It ended since the listing.
    }
  })
}

export const psArguments = (only?: number): string[] => [
  only === undefined ? '-A' : `-p${only}`,
  '-o',
  'pid=,ppid=,pgid=,stat=,lstart=',
]

export function parsePs(output: string): ProcessEntry[] {
  return [...output.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(.+?) *$/gm)].map(
    ([, pid, parent, group, stamp = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      leader: Number(group),
      stamp,
      startedAt: Date.parse(`${stamp} UTC`),
    }),
  )
}

const windowsQuery = (only?: number): string =>
  `Get-CimInstance Win32_Process ${only === undefined ? '' : `-Filter 'ProcessId=${only}'`} | ` +
  'Where-Object CreationDate | ForEach-Object ' +
  "{ '{0} {1} {2}' -f $_.ProcessId, $_.ParentProcessId, ([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds() }"

export function parseWindowsQuery(output: string): ProcessEntry[] {
  return [...output.matchAll(/^(\d+) (\d+) (\d+)\r?$/gm)].map(([, pid, parent, stamp = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    stamp,
    startedAt: Number(stamp),
  }))
}

const lister =
  process.platform === 'win32'
    ? {
        command: 'powershell.exe',
        args: (only?: number) => ['-NoProfile', '-Command', windowsQuery(only)],
        parse: parseWindowsQuery,
      }
    : { command: '/bin/ps', args: psArguments, parse: parsePs }

const listerOptions = () =>
  ({ env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' }, encoding: 'utf8', windowsHide: true, timeout: 10_000 }) as const

/** Every live process on the machine, or only the one with this pid. */
export async function readProcessTable(only?: number): Promise<ProcessEntry[]> {
  if (process.platform === 'linux') return readProc(only)
  return lister.parse((await promisify(execFile)(lister.command, lister.args(only), listerOptions())).stdout)
}

export function readProcessTableSync(only?: number): ProcessEntry[] {
  if (process.platform === 'linux') return readProc(only)
  return lister.parse(execFileSync(lister.command, lister.args(only), listerOptions()))
}

/** Whether any process has this pid. It starts no program. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM'
  }
}

/** A negative pid names a group. It gives false if that has ended already, or belongs to another user. */
export function sendSignal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name)
  } catch {
    return false
  }
}
