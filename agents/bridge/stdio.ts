import { Readable } from 'node:stream'
import { type AgentConnection, ndJsonStream } from '@agentclientprotocol/sdk'
import { configOf, createAgentApp } from './app.ts'
import type { BridgeSource } from './config.ts'
import { SessionRegistry } from './registry.ts'

/** A prompt can hold several images, and a longer line than this closes the connection. */
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024

/** Takes stdout for the protocol. What anything else writes there, `console.log` included, goes to stderr. */
function claimStdout(): WritableStream<Uint8Array> {
  const { stdout, stderr } = process
  const write = stdout.write.bind(stdout)
  stdout.write = stderr.write.bind(stderr)
  // The write's own callback reports a broken pipe, which closes the connection.
  stdout.on('error', () => {})
  return new WritableStream({
    write: (chunk) => new Promise((resolve, reject) => write(chunk, (error) => (error ? reject(error) : resolve()))),
  })
}

/** Serves an agent on stdin and stdout. When the client goes, the sessions are closed, unless the config shares them. */
export function createStdioServer(source: BridgeSource): AgentConnection {
  const config = configOf(source)
  const sessions = new SessionRegistry()
  const input = Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>
  const stream = ndJsonStream(claimStdout(), input, { maxMessageBytes: MAX_MESSAGE_BYTES })
  const connection = createAgentApp({ ...config, sessions: config.sessions ?? sessions }).connect(stream)
  void connection.closed.then(() => sessions.closeAll())
  return connection
}
