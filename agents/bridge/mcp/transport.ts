import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import type { McpServer, McpServerStdio } from '@agentclientprotocol/sdk'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import type { McpProgram, StartedProgram } from '../config.ts'

const EXIT_WAIT_MS = 2000

export interface Surroundings {
  readonly cwd: string
  readonly start?: (program: McpProgram) => StartedProgram
}

const toRecord = (pairs: readonly { name: string; value: string }[]): Record<string, string> =>
  Object.fromEntries(pairs.map(({ name, value }) => [name, value]))

async function overStdio({ command, args, env }: McpServerStdio, { cwd, start }: Surroundings): Promise<Transport> {
  const { getDefaultEnvironment, StdioClientTransport } = await import('@modelcontextprotocol/sdk/client/stdio.js')
  const program = { command, args, cwd, env: { ...getDefaultEnvironment(), ...toRecord(env) } }
  if (!start) return new StdioClientTransport(program)

  // Despite its name, this class speaks MCP on any pair of streams.
  const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js')
  const { child, stop } = start(program)
  const transport = new StdioServerTransport(child.stdout, child.stdin)
  const closeStreams = transport.close.bind(transport)
  child.stderr.on('data', (chunk: Buffer) => process.stderr.write(chunk))
  await once(child, 'spawn')
  const exited = once(child, 'exit').then(closeStreams, closeStreams)
  transport.close = async () => {
    stop()
    await Promise.race([exited, sleep(EXIT_WAIT_MS, undefined, { ref: false })])
  }
  return transport
}

export async function transportFor(server: McpServer, surroundings: Surroundings): Promise<Transport> {
  if ('command' in server) return overStdio(server, surroundings)
  const options = { requestInit: { headers: toRecord(server.headers) } }
  if (server.type === 'http') return new StreamableHTTPClientTransport(new URL(server.url), options)
  const { SSEClientTransport } = await import('@modelcontextprotocol/sdk/client/sse.js')
  return new SSEClientTransport(new URL(server.url), options)
}
