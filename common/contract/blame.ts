import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import type { Blame } from '../blame.ts'
import { call, result } from './declare.ts'

const { String } = Schema

export const BlameContract = RpcGroup.make(
  /** Who wrote each line of a file on disk. A relative path is taken from the session's folder. */
  call('blame.file', { sessionId: String, path: String }, result<Blame>()),
  /** The same for the new side of a diff. The path is taken from the top of the work tree. */
  call('blame.snapshot', { sessionId: String, snapshot: String, path: String }, result<Blame>()),
)
