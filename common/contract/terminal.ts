import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import type { RunningCommand, TerminalEvent } from '../terminal.ts'
import { call, feed, nothing, result } from './declare.ts'

const { String, Int } = Schema
const id = String
const Cells = Int.check(Schema.isBetween({ minimum: 1, maximum: 1000 }))
const size = { columns: Cells, rows: Cells }

export const TerminalContract = RpcGroup.make(
  /** A terminal's screen and then its output. An id that is new starts the user's shell in the session's folder. */
  feed('terminal.watch', { id, sessionId: String, viewer: String, ...size }, result<TerminalEvent>()),
  /** A viewer has drawn this many more characters. The program is held back while a viewer is far behind. */
  call('terminal.drawn', { id, viewer: String, characters: Int }, nothing),
  call('terminal.type', { id, text: String }, nothing),
  call('terminal.resize', { id, ...size }, nothing),
  /** Ends the shell and all that it started. */
  call('terminal.close', { id }, nothing),
  /** What the agents of this Weft have left running. */
  feed('running.watch', {}, result<readonly RunningCommand[]>()),
  call('running.stop', { pid: Int }, nothing),
)
