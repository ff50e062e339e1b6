import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'

/** Every process under `root`, as the system lists them now. */
export function descendantsOf(root: number): { pid: number; command: string }[] {
  const windows = 'Get-CimInstance Win32_Process | % { "$($_.ProcessId) $($_.ParentProcessId) $($_.CommandLine)" }'
  const listing =
    process.platform === 'win32'
      ? execFileSync('powershell', ['-Command', windows])
      : execFileSync('ps', ['-Aww', '-o', 'pid=,ppid=,args='])
  const rows = [...String(listing).matchAll(/^ *(\d+) +(\d+) (.*)/gm)].map(([, pid, parent, command]) => ({
    pid: +pid,
    parent: +parent,
    command,
  }))
  const under = (pid: number): typeof rows =>
    rows.filter(({ parent }) => parent === pid).flatMap((row) => [row, ...under(row.pid)])
  return under(root)
}

/** The command lines of the processes that have this `NAME=value`, whoever their parent is. Linux only. */
export const processesWith = (variable: string): string[] =>
  readdirSync('/proc').flatMap((pid) => {
    const read = (file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8').split('\0')
    try {
      return read('environ').includes(variable) ? [read('cmdline').join(' ').trim()] : []
    } catch {
      return []
    }
  })
