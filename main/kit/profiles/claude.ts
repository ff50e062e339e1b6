import { at, string } from '../wire/json.ts'
import type { Dialect } from './dialect.ts'
import { generic, NO_LAUNCH_OPTIONS } from './generic.ts'
import { claudeAccount } from './logins.ts'
import type { AcpProfile, LaunchOptions, LaunchRequest } from './profile.ts'
import { toolPatterns } from './rules/tool-patterns.ts'
import { claudeNeeds } from './sandbox-needs.ts'

const FENCED = /^(`{3,})\w*\n([^]*?)\n?\1$/
const ERROR_TAGS = /^<tool_use_error>([^]*)<\/tool_use_error>$/
const EXIT_LINE = /^Exit code (\d+)\n?/

const dialect: Dialect = {
  cannotSteerWhileAsking: true,
  describe: ({ meta }) => ({ name: string(at(meta, 'claudeCode', 'toolName')) }),
  output({ done, kind }, text) {
    // Until a command has ended, its content is the model's description of it.
    if (text === undefined || (kind === 'execute' && !done)) return undefined
    const output = (FENCED.exec(text)?.[2] ?? text).replace(ERROR_TAGS, '$1')
    return kind === 'execute' ? output.replace(EXIT_LINE, '') : output
  },
  exitCode({ kind, failed, rawOutput }) {
    const code = kind === 'execute' && failed ? EXIT_LINE.exec(string(rawOutput) ?? '')?.[1] : undefined
    return code === undefined ? undefined : Number(code)
  },
  isErrorText: (text) => text.startsWith('API Error: '),
}

function launchOptions({ rules }: LaunchRequest): LaunchOptions {
  const { permissions, passed } = toolPatterns(rules)
  if (passed.length === 0) return NO_LAUNCH_OPTIONS
  return { ...NO_LAUNCH_OPTIONS, passed, sessionMeta: { claudeCode: { options: { settings: { permissions } } } } }
}

export const claude: AcpProfile = {
  ...generic,
  agent: 'claude',
  name: 'Claude',
  description: "Anthropic's Claude Code.",
  command: 'claude-agent-acp',
  env: [
    'ANTHROPIC_*',
    'CLAUDE_*',
    'AWS_*',
    'GOOGLE_APPLICATION_CREDENTIALS',
    'CLOUD_ML_REGION',
    'VERTEX_REGION_*',
    'MAX_THINKING_TOKENS',
    'DISABLE_TELEMETRY',
    'DISABLE_ERROR_REPORTING',
    'DISABLE_AUTOUPDATER',
    'NO_BROWSER',
  ],
  systemPrompt: { type: 'meta', key: 'systemPrompt' },
  verified: true,
  npm: { package: '@agentclientprotocol/claude-agent-acp' },
  login: { hint: 'Log in with Claude Code, or set ANTHROPIC_API_KEY.', command: ['claude', 'auth', 'login'] },
  preferLogin: claudeAccount,
  askingModes: ['default', 'plan'],
  unasked: ['reads', 'read-only commands'],
  grantFiles: ['.claude/settings.local.json', '.claude/settings.json', '~/.claude/settings.json'],
  sandbox: claudeNeeds,
  launchOptions,
  dialect,
}
