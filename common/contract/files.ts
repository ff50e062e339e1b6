import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import type { ViewedFile } from '../files.ts'
import { feed, result } from './declare.ts'

const { String } = Schema

export const FilesContract = RpcGroup.make(
  /** A file as it is now, and again whenever it changes. A relative path is taken from the session's folder. */
  feed('files.watch', { sessionId: String, path: String }, result<ViewedFile>()),
)
