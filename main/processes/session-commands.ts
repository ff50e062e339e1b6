import type { RunningCommand } from '../../common/terminal.ts'
import { SESSION_VARIABLE } from './plan.ts'
import { portsOf, withDetails } from './system/process-details.ts'
import { CLOCK_SLACK_MS, readProcessTable } from './system/process-table.ts'

const SESSION = new RegExp(`(?:^| )${SESSION_VARIABLE}=([\\w-]+)`)
/** Programs that only start another, whose command line says more. */
const WRAPPER = /^(\S*\/)?(-?(ba|z|da)?sh|bwrap|nsenter|sandbox-exec|setsid|nohup|env|\S*-sandbox)( |$)/
const SANDBOX = /^(\S*\/)?(bwrap|\S*-sandbox) /

/**
 * The commands that agents have started and that still run. `firstTurns` has, by session, when its agent was first
 * prompted: what is older than that is the agent itself, or a helper such as an MCP server.
 */
export async function listSessionCommands(
  firstTurns: ReadonlyMap<string, number>,
  startedBy = Infinity,
): Promise<RunningCommand[]> {
  const earliest = Math.min(...firstTurns.values()) - CLOCK_SLACK_MS
  const recent = (await readProcessTable()).filter(
    ({ startedAt, parent }) => startedAt >= earliest && parent !== process.pid,
  )
  const described = (await withDetails(recent)).map((entry) => ({
    ...entry,
    sessionId: SESSION.exec(entry.environment)?.[1] ?? '',
  }))
  type Described = (typeof described)[number]
  const treeOf = (top: Described): Described[] => [
    top,
    ...described.filter(({ parent }) => parent === top.pid).flatMap(treeOf),
  ]

  const owned = described.filter(
    ({ sessionId, startedAt }) => startedAt >= (firstTurns.get(sessionId) ?? Infinity) - CLOCK_SLACK_MS,
  )
  // A server that sets its own title overwrites the environment that the system shows, so descendants count too.
  const below = new Set(owned.flatMap((entry) => treeOf(entry).slice(1)))
  return Promise.all(
    owned
      .filter(({ startedAt }) => startedAt <= startedBy)
      // An agent's own sandbox can stay for a while after its command has ended.
      .filter((entry) => !below.has(entry) && !treeOf(entry).every(({ command }) => SANDBOX.test(command)))
      .map(async (top) => {
        const tree = treeOf(top)
        const { command } = tree.find((member) => member.command && !WRAPPER.test(member.command)) ?? top
        const ports = await portsOf(tree.map(({ pid }) => pid))
        return { sessionId: top.sessionId, pid: top.pid, command: command.slice(0, 500), ports }
      }),
  )
}
