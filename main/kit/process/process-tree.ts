import { setTimeout as sleep } from 'node:timers/promises'
import { defaultLimits } from '../limits.ts'
import { type ProcessEntry, readProcessTable } from './process-table.ts'

const KILL_ROUNDS = 5

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name)
  } catch {
    return false // It has ended already, or belongs to another user.
  }
}

/**
 * A process that leads its own session, and all that descends from it. A process whose parent dies is adopted by
 * another, so the tree remembers its members from one scan to the next.
 */
export class ProcessTree {
  readonly #root: number
  readonly #readTable: () => Promise<ProcessEntry[]>
  #members: Map<number, ProcessEntry> | undefined

  constructor(root: number, readTable = readProcessTable) {
    this.#root = root
    this.#readTable = readTable
  }

  /** The members that are alive now. */
  async scan(): Promise<ProcessEntry[]> {
    const table = await this.#readTable().catch(() => undefined)
    if (!table) return this.#withoutTable()
    const alive = new Map(table.map((entry) => [entry.pid, entry]))
    const earlier = [...(this.#members?.values() ?? [])]
    const same = ({ pid, stamp }: ProcessEntry): boolean => alive.get(pid)?.stamp === stamp
    const members = new Map(earlier.filter(same).map((entry) => [entry.pid, entry]))
    const root = alive.get(this.#root)
    if (!this.#members && root) members.set(root.pid, root)

    // A pid is not given out again while a session or group bears it, so one whose leader has gone is still ours.
    const leaders = new Set([this.#root, ...earlier.map(({ leader }) => leader)])
    const departed = new Map(earlier.filter(({ pid }) => !alive.has(pid)).map((entry) => [entry.pid, entry]))
    const belongs = ({ parent, leader, startedAt }: ProcessEntry): boolean => {
      if (leader === undefined)
        return startedAt >= ((members.get(parent) ?? departed.get(parent))?.startedAt ?? Infinity)
      return members.has(parent) || members.has(leader) || (leaders.has(leader) && !alive.has(leader))
    }
    for (let size = -1; size !== members.size;) {
      size = members.size
      for (const entry of table) if (members.has(entry.pid) || belongs(entry)) members.set(entry.pid, entry)
    }
    this.#members = members
    return [...members.values()]
  }

  /** SIGTERM to every member, then SIGKILL to those left after the grace period. */
  async stop(graceMs: number): Promise<void> {
    let left = await this.scan()
    for (const { pid } of left) signal(pid, 'SIGTERM')
    const deadline = performance.now() + graceMs
    for (let pause = 5; left.length > 0 && performance.now() < deadline; pause = Math.min(pause * 2, 200)) {
      await sleep(Math.min(pause, Math.max(0, deadline - performance.now())))
      left = await this.scan()
    }
    for (let round = 0; left.length > 0 && round < KILL_ROUNDS; round++) {
      this.killNow()
      await sleep(10 * 2 ** round)
      left = await this.scan()
    }
  }

  /** SIGKILL to the members last seen, and to the root's group, for when there is no time to look. */
  killNow(): void {
    for (const pid of this.#members?.keys() ?? [this.#root]) signal(pid, 'SIGKILL')
    if (process.platform !== 'win32' && (!this.#members || this.#members.has(this.#root)))
      signal(-this.#root, 'SIGKILL')
  }

  /** When processes cannot be listed, those already known can still be stopped. */
  #withoutTable(): ProcessEntry[] {
    const known = this.#members?.values() ?? [{ pid: this.#root, parent: process.pid, stamp: '', startedAt: 0 }]
    return [...known].filter(({ pid }) => signal(pid, 0))
  }
}

/** Stops an agent that an earlier host left behind, or what is left of it. Check first that the pid is still its. */
export async function stopProcessTree(pid: number, killGraceMs = defaultLimits.killGraceMs): Promise<void> {
  // 0 and 1 would name the kernel's threads or all of the machine.
  if (!Number.isInteger(pid) || pid <= 1 || pid === process.pid) throw new RangeError(`${pid} is not an agent's pid.`)
  await new ProcessTree(pid).stop(killGraceMs)
}
