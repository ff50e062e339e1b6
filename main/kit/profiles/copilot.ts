import { at, object, string } from '../wire/json.ts'
import type { Dialect, ReportedCall } from './dialect.ts'
import { generic } from './generic.ts'
import type { AcpProfile } from './profile.ts'

const MODES = 'https://agentclientprotocol.com/protocol/session-modes'
const NOTICE = /^(Info|Warning): (\S[^]*)$/
/** Notices that only repeat what a call shows: the path of a new file, and a rejection. */
const REDUNDANT = /^(\/\S*|[A-Z]:\\\S*|Operation cancelled by user)$/
const EXIT_LINE = /<shellId: \S+ completed with exit code (\d+)>$/

/** Calls carry no name, but their kind and input tell the built-in tools apart. */
function nameOf({ kind, rawInput }: ReportedCall): string | undefined {
  if (kind === 'edit') return 'file_text' in object(rawInput) ? 'create' : 'edit'
  return { read: 'view', execute: 'bash', fetch: 'web_fetch' }[kind ?? '']
}

const dialect: Dialect = {
  rewrite(update) {
    const notice =
      update.sessionUpdate === 'agent_message_chunk' && NOTICE.exec(string(at(update, 'content', 'text')) ?? '')
    if (!notice) return update
    const [, severity = '', title = ''] = notice
    return REDUNDANT.test(title) ? undefined : { sessionUpdate: 'notice', severity: severity.toLowerCase(), title }
  },
  describe: (call) => ({ name: nameOf(call) }),
  output({ kind, rawOutput }, text) {
    const { content, message } = object(rawOutput)
    const output = text ?? string(content) ?? string(message)
    return kind === 'execute' ? output?.replace(EXIT_LINE, '') : output
  },
  exitCode({ kind, rawOutput }) {
    const code = kind === 'execute' ? EXIT_LINE.exec(string(at(rawOutput, 'content')) ?? '')?.[1] : undefined
    return code === undefined ? undefined : Number(code)
  },
  isErrorText: (text) => /^Error: \S+ \S+ \S/.test(text),
  cumulativeUsage: true,
  askingOptions: { allow_all: 'off' },
}

export const copilot: AcpProfile = {
  ...generic,
  agent: 'copilot',
  name: 'GitHub Copilot',
  command: 'copilot',
  args: ['--acp'],
  env: ['COPILOT_*', 'GH_TOKEN', 'GH_HOST', 'GITHUB_TOKEN'],
  verified: true,
  npm: { package: '@github/copilot' },
  login: { hint: 'Log in with GitHub, or set COPILOT_GITHUB_TOKEN.', command: ['copilot', 'login'] },
  askingModes: [`${MODES}#agent`, `${MODES}#plan`],
  unasked: ['reads'],
  grantFiles: ['~/.copilot/permissions-config.json'],
  dialect,
}
