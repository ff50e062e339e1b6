import { isIPv6 } from 'node:net'
import { CONNECT, type ToolRequest } from '../../common/approvals.ts'

/** A connection that a confined program makes is judged, shown and logged as a fetch from that host. */
export function connectionRequest(host: string, port: number): ToolRequest {
  // Encoded, so that a name cannot pass for another by holding a `/` or an `@`.
  const address = `${isIPv6(host) ? `[${host}]` : host.replace(/[/\\@?#]/g, encodeURIComponent)}:${port}`
  return { name: CONNECT, detail: { kind: 'fetch', url: `${port === 80 ? 'http' : 'https'}://${address}` } }
}
