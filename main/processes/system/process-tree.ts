import { setTimeout as sleep } from 'node:timers/promises'
import { type ProcessEntry, readProcessTable, readProcessTableSync, sendSignal } from './process-table.ts'

/** From SIGTERM to SIGKILL. */
export const KILL_GRACE_MS = 2000
const KILL_ROUNDS = 5
/** For this long after a process was seen, its pid is taken not to have gone to another. */
const PID_TRUST_MS = 30_000

/** A leader's whole group is signalled too, which takes in children that are newer than the listing. */
function kill(members: readonly ProcessEntry[]): void {
  for (const { pid, leader } of members) sendSignal(pid === leader ? -pid : pid, 'SIGKILL')
}

/**
 * A process that leads its own session, and all that descends from it. A process whose parent dies is adopted by
 * another, so the tree remembers its members from one scan to the next.
 */
export class ProcessTree {
  readonly #root: number
  #members: ProcessEntry[] | undefined
  #seenAt = 0

  constructor(root: number) {
    this.#root = root
  }

  /** The members that are alive now. When processes cannot be listed, that is the root at most. */
  scan(): Promise<ProcessEntry[]> {
    return readProcessTable().then(
      (table) => this.membersIn(table),
      () => (sendSignal(this.#root, 0) ? [{ pid: this.#root, parent: process.pid, stamp: '', startedAt: 0 }] : []),
    )
  }

  /** Picks the members out of a listing, and remembers them for the next. */
  membersIn(table: readonly ProcessEntry[], now = Date.now()): ProcessEntry[] {
    const alive = new Map(table.map((entry) => [entry.pid, entry]))
    const earlier = this.#members ?? table.filter(({ pid }) => pid === this.#root)
    const living = earlier.filter(({ pid, stamp }) => alive.get(pid)?.stamp === stamp)
    const members = new Map(living.map((entry) => [entry.pid, entry]))

    // A session outlives its leader, and keeps that pid from being given out again.
    const trusted = now - this.#seenAt < PID_TRUST_MS ? earlier : living
    const outer = earlier.find(({ pid }) => pid === this.#root)?.leader
    const sessions = new Set([this.#root, ...trusted.map(({ leader }) => leader).filter((leader) => leader !== outer)])
    const departed = new Map(trusted.filter(({ pid }) => !alive.has(pid)).map((entry) => [entry.pid, entry]))
    const belongs = ({ parent, leader, startedAt }: ProcessEntry): boolean => {
      // Windows has no sessions. A process there keeps its parent's pid, even once that has gone to a later process.
      if (leader === undefined)
        return startedAt >= ((members.get(parent) ?? departed.get(parent))?.startedAt ?? Infinity)
      return members.has(parent) || members.has(leader) || (sessions.has(leader) && !alive.has(leader))
    }
    for (let size = -1; size !== members.size;) {
      size = members.size
      for (const entry of table) if (members.has(entry.pid) || belongs(entry)) members.set(entry.pid, entry)
    }
    this.#seenAt = now
    return (this.#members = [...members.values()])
  }

  /** SIGTERM to every member, then SIGKILL to those left after the grace period. */
  async stop(graceMs: number): Promise<void> {
    let left = await this.scan()
    for (const { pid } of left) sendSignal(pid, 'SIGTERM')
    const deadline = performance.now() + graceMs
    for (let pause = 5; left.length > 0 && performance.now() < deadline; pause = Math.min(pause * 2, 200)) {
      await sleep(Math.min(pause, Math.max(0, deadline - performance.now())))
      left = await this.scan()
    }
    for (let round = 0; left.length > 0 && round < KILL_ROUNDS; round++) {
      kill(left)
      await sleep(10 * 2 ** round)
      left = await this.scan()
    }
  }

  /** For a host that is exiting, and cannot wait. */
  killNow(): void {
    try {
      kill(this.membersIn(readProcessTableSync()))
    } catch {
      sendSignal(this.#root, 'SIGKILL')
    }
  }
}

/** Stops a process and all that descends from it. Check first that the pid is still its. */
export async function stopProcessTree(pid: number, killGraceMs = KILL_GRACE_MS): Promise<void> {
  // 0 and 1 would name the kernel's threads or all of the machine.
  if (!Number.isInteger(pid) || pid <= 1 || pid === process.pid) throw new RangeError(`${pid} is not an agent's pid.`)
  await new ProcessTree(pid).stop(killGraceMs)
}
