import { readFileSync, realpathSync, statSync } from 'node:fs'
import { listenersIn } from '../system/process-details.ts'

function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8')
  } catch {
    return '' // The process has ended, or the system is not Linux or has no IPv6.
  }
}

/** The TCP ports that are listened on in a process's network, each with its IP version. */
export function listeningPorts(pid: number | 'self'): Map<number, 4 | 6> {
  const of = (file: string, version: 4 | 6): [number, 4 | 6][] =>
    listenersIn(textOf(`/proc/${pid}/net/${file}`)).map(({ port }) => [port, version])
  return new Map([...of('tcp6', 6), ...of('tcp', 4)])
}

/** How many TCP sockets a process's network has. Listing them takes the kernel a hundred times as long. */
export const tcpSockets = (pid: number): number =>
  ['sockstat', 'sockstat6']
    .map((file) => Number(/TCP6?: inuse (\d+)/.exec(textOf(`/proc/${pid}/net/${file}`))?.[1] ?? 0))
    .reduce((sum, count) => sum + count)

/** The files of the Unix sockets in Weft's own network. A read-only mount does not keep a process from connecting. */
export function socketFiles(): string[] {
  const paths = new Set(
    textOf('/proc/self/net/unix')
      .matchAll(/^(?:\S+ +){7}(\/.*)$/gm)
      .map(([, path = '']) => path),
  )
  return [...paths].flatMap((path) => {
    try {
      return statSync(path).isSocket() ? [realpathSync.native(path)] : []
    } catch {
      return []
    }
  })
}
