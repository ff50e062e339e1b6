import { readFileSync, realpathSync, statSync } from 'node:fs'

const LISTENING = '0A'

function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8')
  } catch {
    return '' // The process has ended, or the system is not Linux or has no IPv6.
  }
}

const table = (path: string): string[] => textOf(path).split('\n').slice(1)

/** The TCP ports that are listened on in a process's network, each with its IP version. */
export function listeningPorts(pid: number | 'self'): Map<number, 4 | 6> {
  const of = (file: string, version: 4 | 6): [number, 4 | 6][] =>
    table(`/proc/${pid}/net/${file}`).flatMap((line) => {
      const [, local = '', , state] = line.trim().split(/ +/)
      return state === LISTENING ? [[Number.parseInt(local.slice(-4), 16), version]] : []
    })
  return new Map([...of('tcp6', 6), ...of('tcp', 4)])
}

/** How many TCP sockets a process's network has. Listing them takes the kernel a hundred times as long. */
export const tcpSockets = (pid: number): number =>
  ['sockstat', 'sockstat6']
    .map((file) => Number(/TCP6?: inuse (\d+)/.exec(textOf(`/proc/${pid}/net/${file}`))?.[1] ?? 0))
    .reduce((sum, count) => sum + count)

/** The files of the Unix sockets in Weft's own network. A read-only mount does not keep a process from connecting. */
export function socketFiles(): string[] {
  const paths = new Set(table('/proc/self/net/unix').flatMap((line) => /^(?:\S+ +){7}(\/.*)$/.exec(line)?.[1] ?? []))
  return [...paths].flatMap((path) => {
    try {
      return statSync(path).isSocket() ? [realpathSync.native(path)] : []
    } catch {
      return []
    }
  })
}
