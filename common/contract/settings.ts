import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import type { SettingsState } from '../settings.ts'
import { call, feed, nothing, result } from './declare.ts'

export const SettingsContract = RpcGroup.make(
  /** Values that look like secrets are blanked. */
  feed('settings.watch', {}, result<SettingsState>()),
  /** Sets one value in the file, or removes it when there is none. */
  call('settings.set', { path: Schema.NonEmptyArray(Schema.String), value: Schema.optional(Schema.Any) }, nothing),
)
