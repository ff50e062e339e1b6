import { KILL_GRACE_MS } from '../processes/system/process-tree.ts'
import { AgentKitError } from './errors.ts'
import type { ConnectAgentOptions } from './types/connection.ts'

export const defaultLimits = {
  handshakeTimeoutMs: 30_000,
  requestTimeoutMs: 30_000,
  cancelTimeoutMs: 5000,
  killGraceMs: KILL_GRACE_MS,
  maxMessageBytes: 32 * 2 ** 20,
}
export type Limits = Readonly<typeof defaultLimits>

/** A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1
/** A longer line would not fit in a string. */
const LONGEST_LINE_BYTES = 2 ** 28

export function limitsOf(options: ConnectAgentOptions): Limits {
  const limits = { ...defaultLimits }
  for (const name of Object.keys(limits) as (keyof Limits)[]) {
    const value = options[name] ?? limits[name]
    const least = name === 'killGraceMs' ? 0 : 1
    const most = name === 'maxMessageBytes' ? LONGEST_LINE_BYTES : LONGEST_TIMER_MS
    if (!(Number.isFinite(value) && value >= least && value <= most)) {
      throw new AgentKitError(`${name} must be a number from ${least} to ${most}, not ${value}.`)
    }
    limits[name] = value
  }
  if (![undefined, 'connection', 'session'].includes(options.unsettledCancel)) {
    throw new AgentKitError(`unsettledCancel must be "connection" or "session", not "${options.unsettledCancel}".`)
  }
  return limits
}
