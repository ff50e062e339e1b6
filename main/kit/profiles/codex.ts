import { at, object, objects, string, strings } from '../wire/json.ts'
import type { CallFacts, Dialect, ReportedCall } from './dialect.ts'
import { generic } from './generic.ts'
import { codexAccount } from './logins.ts'
import type { AcpProfile } from './profile.ts'
import { codexNeeds } from './sandbox-needs.ts'

function describe({ kind, meta, rawInput }: ReportedCall): CallFacts {
  const input = object(rawInput)
  const [server, tool] = [string(input.server), string(input.tool)]
  // It reports the call of an MCP tool as a command.
  if (meta.is_mcp_tool_call && server && tool)
    return { name: tool, kind: 'other', input: input.arguments, mcp: { server, tool } }
  return { name: kind === 'edit' ? 'apply_patch' : kind === 'execute' ? 'exec_command' : undefined }
}

const dialect: Dialect = {
  cannotSteerWhileAsking: true,
  describe,
  output({ meta, rawOutput }, text) {
    const content = meta.is_mcp_tool_call ? objects(at(rawOutput, 'result', 'content')) : []
    return text ?? (strings(content.map((block) => block.text)).join('\n') || undefined)
  },
  announcesError: (update) => at(update, '_meta', 'codex', 'threadStatus', 'type') === 'systemError',
}

export const codex: AcpProfile = {
  ...generic,
  agent: 'codex',
  name: 'Codex',
  description: "OpenAI's coding agent.",
  command: 'codex-acp',
  env: [
    'OPENAI_*',
    'CODEX_*',
    'AZURE_OPENAI_*',
    'MODEL_PROVIDER',
    'DEFAULT_AUTH_REQUEST',
    'APP_SERVER_LOGS',
    'NO_BROWSER',
  ],
  verified: true,
  npm: { package: '@agentclientprotocol/codex-acp' },
  login: { hint: 'Log in with ChatGPT, or set OPENAI_API_KEY.', command: ['codex', 'login'] },
  preferLogin: codexAccount,
  askingModes: ['read-only'],
  unasked: ['reads', 'sandboxed commands'],
  grantFiles: ['~/.codex/rules'],
  sandbox: codexNeeds,
  dialect,
}
