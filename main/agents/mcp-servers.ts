import { WEFT_SERVER } from '../../common/approvals.ts'
import type { Settings } from '../../common/settings.ts'
import type { McpServerConfig, NameValue } from '../kit/index.ts'
import type { Variables } from '../processes/index.ts'
import { expandArguments, expandVariables, findProgram } from './program.ts'

/** The MCP servers that the settings give to an agent, in ACP's shapes. */
export function mcpServersFor(settings: Settings, agent: string, terminal: Variables, cwd: string): McpServerConfig[] {
  const pairs = (variables?: Variables): NameValue[] =>
    Object.entries(expandVariables(variables, terminal)).map(([name, value]) => ({ name, value }))

  return Object.entries(settings.mcpServers ?? {})
    .filter(([, { agents }]) => agents?.includes(agent) ?? true)
    .flatMap(([key, { command, args, env, url, type, headers }]): McpServerConfig[] => {
      const name = key === WEFT_SERVER ? `my-${key}` : key
      if (command) {
        // ACP asks for an absolute path.
        const path = findProgram(command, terminal, cwd) ?? command
        return [{ name, command: path, args: expandArguments(args), env: pairs(env) }]
      }
      return url ? [{ name, type: type === 'sse' ? 'sse' : 'http', url, headers: pairs(headers) }] : []
    })
}
