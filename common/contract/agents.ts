import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import type { AgentInfo, TrafficUpdate } from '../agents.ts'
import { call, feed, nothing, result } from './declare.ts'

const { String, Int } = Schema
const agent = String

export const AgentsContract = RpcGroup.make(
  /** Every agent, again whenever one changes. It starts no program. */
  feed('agents.list', {}, result<readonly AgentInfo[]>()),
  /** Starts an agent to learn whether it is ready. The answer arrives in the list. */
  call('agents.check', { agent }, nothing),
  /** Reads the login shell's environment again, and looks for each agent's program. */
  call('agents.rescan', {}, nothing),
  /** Installs or updates a known agent in the data folder, with lines of progress. Leaving the feed cancels that. */
  feed('agents.install', { agent }, result<string>()),
  call('agents.uninstall', { agent }, nothing),
  /** Runs one of the agent's login methods to its end, with what it prints. Leaving the feed cancels it. */
  feed('agents.login', { agent, method: String, columns: Int, rows: Int }, result<string>()),
  /** Keys typed into a terminal login. */
  call('agents.loginInput', { agent, text: String }, nothing),
  /** Ends the agent's own login, which its vendor's other programs may share. */
  call('agents.logout', { agent }, nothing),
  /** The MCP servers that the user is logged in to. */
  call('agents.mcpLogins', {}, result<readonly string[]>()),
  /** Gives the page to open in a browser, and ends once the user has logged in there. Leaving the feed cancels it. */
  feed('agents.logInToMcp', { server: String }, result<string>()),
  call('agents.logOutOfMcp', { server: String }, nothing),
  /** Asks one sub-agent of a session to stop. The turn goes on. */
  call('agents.cancelSubagent', { sessionId: String, subagent: String }, nothing),
  /** What passed between Weft and the process that serves a session, or served it last. */
  feed('agents.traffic', { sessionId: String }, result<TrafficUpdate>()),
)
