import { execFileSync } from 'node:child_process'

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
