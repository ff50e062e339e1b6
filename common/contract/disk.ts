import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import type { DiskPart } from '../disk.ts'
import { call, nothing, result } from './declare.ts'

export const DiskContract = RpcGroup.make(
  /** Everything that Weft keeps on the disk, largest first. */
  call('disk.parts', {}, result<readonly DiskPart[]>()),
  /** Deletes leftovers, caches, logs or backups that `disk.parts` lists. It refuses any other path. */
  call('disk.clear', { paths: Schema.Array(Schema.String) }, nothing),
)
