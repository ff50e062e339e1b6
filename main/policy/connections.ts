import { isIPv6 } from 'node:net'
import { CONNECT, type ToolRequest } from '../../common/approvals.ts'

/** A connection that a confined program makes is judged, shown and logged as a fetch from that host. */
export function connectionRequest(host: string, port: number): ToolRequest {
  const address = `${isIPv6(host) ? `[${host}]` : host}:${port}`
  return { name: CONNECT, detail: { kind: 'fetch', url: `${port === 80 ? 'http' : 'https'}://${address}` } }
}
