import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import type { SessionClient } from './client.ts'
import { script } from './scripted-agent.ts'

/** Calls Weft's tools with the credential that a session's scripted agent was given. */
export async function toolsOf(session: SessionClient) {
  await session.turn(script({ report: 'session' }))
  const { params } = JSON.parse((await session.items()).findLast(({ type }) => type === 'text').text)
  const { url, headers } = params.mcpServers.find(({ name }: any) => name === 'weft')
  const authorization: string = headers[0].value
  const client = new Client({ name: 'test', version: '1' })
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization } } }))
  return {
    authorization,
    instructions: client.getInstructions(),
    list: async () => (await client.listTools()).tools,
    /** Rejects with the message of a failure. */
    async call(name: string, input: Record<string, unknown> = {}) {
      const { content, isError } = await client.callTool({ name, arguments: input })
      const [{ text }] = content as [{ text: string }]
      if (isError) throw new Error(text)
      return text
    },
  }
}
