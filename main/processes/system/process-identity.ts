import { isRunning, type ProcessEntry, readProcessTable, readProcessTableSync } from './process-table.ts'

/** Pids are reused, so a process is known by its pid and the time at which it started. */
export interface ProcessIdentity {
  readonly pid: number
  readonly started: string
}

const identityIn = ([entry]: ProcessEntry[]): ProcessIdentity | undefined =>
  entry && { pid: entry.pid, started: entry.stamp }

let own: ProcessIdentity | undefined

/** Undefined when no such process runs. */
export async function identify(pid: number): Promise<ProcessIdentity | undefined> {
  const identity = identityIn(await readProcessTable(pid).catch(() => []))
  return pid === process.pid ? (own ??= identity) : identity
}

/** For use inside a transaction, which cannot wait. Outside Linux it blocks while a program runs. */
export function identifySync(pid: number): ProcessIdentity | undefined {
  try {
    return isRunning(pid) ? identityIn(readProcessTableSync(pid)) : undefined
  } catch {
    return undefined
  }
}

/** It is read in the background as Weft starts, so this rarely has to ask the system. */
export const ownIdentity = (): ProcessIdentity =>
  (own ??= identifySync(process.pid) ?? { pid: process.pid, started: '' })

/** A listing blocks for up to a second on Windows, so there a pid that still runs is taken to be the same for a while. */
const SAME_PROCESS_MS = process.platform === 'win32' ? 30_000 : 0
const lastSeen = new Map<number, { readonly started: string; readonly at: number }>()

export function isAlive({ pid, started }: ProcessIdentity): boolean {
  if (pid === process.pid) return ownIdentity().started === started
  const seen = lastSeen.get(pid)
  if (seen?.started === started && performance.now() - seen.at < SAME_PROCESS_MS && isRunning(pid)) return true
  const alive = identifySync(pid)?.started === started
  if (alive) lastSeen.set(pid, { started, at: performance.now() })
  else lastSeen.delete(pid)
  return alive
}
