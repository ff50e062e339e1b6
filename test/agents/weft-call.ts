import type { Call } from '../support/mock-model/scripts.ts'
import type { MockRequest } from '../support/mock-model.ts'

/** A call to one of Weft's tools. Codex and Qwen Code keep MCP tools behind a search, but take a call without one. */
export function weftCall(agent: string, { tools }: MockRequest, tool: string, args: object): Call {
  if (agent === 'codex') return { name: tool, namespace: 'mcp__weft', args }
  if (agent === 'qwen') return { name: 'tool_call', args: { name: `mcp__weft__${tool}`, arguments: args } }
  return { name: tools.find((name) => name.endsWith(tool)) ?? tool, args }
}
