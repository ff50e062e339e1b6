import { psReader, readOf } from './process-details.ts'
import { type ProcessEntry, readProcessTable } from './process-table.ts'
import { ProcessTree, stopProcessTree } from './process-tree.ts'

export interface Leftovers {
  /** The agent's pid, if you have checked that it is still that process. Its whole tree is stopped. */
  readonly pid?: number
  /** A `NAME=value` that only this agent was given. It finds what has lost its parent, except on Windows. */
  readonly mark: string
  /** Processes that are in use, whoever started them. */
  readonly inUse?: readonly number[]
  /** This process started the agent, so nothing older than this process needs looking at. */
  readonly isOwnChild?: boolean
}

const WINDOW_LIBRARY = /\/lib(gtk-|Qt\dGui|wayland-client)/

interface Traits {
  readonly marked: boolean
  /** It has a window or a terminal. The agent's own terminals were hung up when it ended. */
  readonly facesUser: () => Promise<boolean>
}

async function linuxTraits(pid: number, mark: string): Promise<Traits> {
  return {
    marked: (await readOf(pid, 'environ')).includes(mark),
    facesUser: async () =>
      /\) \S \d+ \d+ \d+ [^0][^)]*$/.test(await readOf(pid, 'stat')) || WINDOW_LIBRARY.test(await readOf(pid, 'maps')),
  }
}

async function traitsReader(mark: string): Promise<(pid: number) => Promise<Traits | undefined>> {
  if (process.platform === 'linux') return (pid) => linuxTraits(pid, mark)
  const columnsOf = await psReader('-xEww', 'tty=,command=')
  return async (pid) => {
    const [, terminal, command = ''] = /^ *(\S+) +(.*)$/.exec(columnsOf(pid)) ?? []
    const facesUser = terminal !== '??' || /^\/Applications\/[^/]+\.app\/Contents\/MacOS\//.test(command)
    return terminal === undefined ? undefined : { marked: command.includes(mark), facesUser: async () => facesUser }
  }
}

/** The topmost marked processes, less those whose tree the user has taken over, such as an editor or tmux. */
async function strays({ mark, inUse = [], isOwnChild }: Leftovers): Promise<ProcessEntry[]> {
  const [table, traitsOf] = await Promise.all([readProcessTable(), traitsReader(mark)])
  const since = (isOwnChild && table.find(({ pid }) => pid === process.pid)?.startedAt) || -Infinity
  const recent = table.filter(({ startedAt }) => startedAt >= since)
  const traits = new Map(await Promise.all(recent.map(async ({ pid }) => [pid, await traitsOf(pid)] as const)))
  const isTaken = async ({ pid }: ProcessEntry): Promise<boolean | undefined> =>
    pid === process.pid || inUse.includes(pid) || traits.get(pid)?.facesUser()
  const roots = table.filter(({ pid, parent }) => traits.get(pid)?.marked && !traits.get(parent)?.marked)
  const taken = await Promise.all(
    roots.map(({ pid }) => Promise.all(new ProcessTree(pid).membersIn(table).map(isTaken))),
  )
  return roots.filter((_, index) => !taken[index]?.some(Boolean))
}

/** Stops what is left of an agent, also after its host has died. */
export async function stopLeftovers(leftovers: Leftovers, killGraceMs?: number): Promise<void> {
  const found = process.platform === 'win32' ? [] : await strays(leftovers).catch(() => [])
  const pids = new Set([leftovers.pid, ...found.map(({ pid }) => pid)].filter((pid) => pid !== undefined))
  await Promise.allSettled([...pids].map((pid) => stopProcessTree(pid, killGraceMs)))
}
