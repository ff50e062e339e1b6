import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import type { Diagnosis } from '../doctor.ts'
import { call, feed, nothing, result } from './declare.ts'

const { String, Int, optional } = Schema

export interface HostInfo {
  readonly kind: 'desktop' | 'browser' | 'remote'
  readonly version: string
  readonly platform: string
  readonly home: string
  readonly dataFolder: string
  /** Where `weft` was typed. A launcher gives no such folder. */
  readonly startFolder?: string
}

export type HostRequest = { readonly command: string } | { readonly folder: string }

export const HostContract = RpcGroup.make(
  call('host.info', {}, result<HostInfo>()),
  call('host.doctor', {}, result<readonly Diagnosis[]>()),
  /** The system's folder picker, on the desktop. Null when it is cancelled. */
  call('host.pickFolder', {}, result<string | null>()),
  /** Folders whose path starts with `prefix`, for typing a path. */
  call('host.folders', { prefix: String }, result<readonly string[]>()),
  call('host.openInEditor', { path: String, line: optional(Int) }, nothing),
  call('host.openTerminal', { folder: String }, nothing),
  /** Opens a window on the Weft of an SSH host, on the desktop. */
  call('host.connect', { host: String }, nothing),
  /** Brings the window to the front. */
  call('host.focus', {}, nothing),
  /** The ids of window commands that a native menu asks for, and folders from `weft FOLDER`. */
  feed('host.requests', {}, result<HostRequest>()),
)
