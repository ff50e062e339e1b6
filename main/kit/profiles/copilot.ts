import { homedir } from 'node:os'
import { resolve, sep } from 'node:path'
import { withHome } from '../../paths.ts'
import { at, object, string } from '../wire/json.ts'
import type { CallFacts, Dialect, ReportedCall } from './dialect.ts'
import { generic, NO_LAUNCH_OPTIONS } from './generic.ts'
import type { AcpProfile, LaunchOptions, LaunchRequest } from './profile.ts'
import { guardsReads, plainGlobs, withContents } from './rules/globs.ts'
import { launchFile } from './rules/launch-file.ts'
import { copilotNeeds } from './sandbox-needs.ts'

const MODES = 'https://agentclientprotocol.com/protocol/session-modes'
const NOTICE = /^(Info|Warning): (\S[^]*)$/
/** Notices that only repeat what a call shows: the path of a new file, and a rejection. */
const REDUNDANT = /^(\/\S*|[A-Z]:\\\S*|Operation cancelled by user)$/
const EXIT_LINE = /<shellId: \S+ completed with exit code (\d+)>$/

const NAMES = new Map<unknown, string>(Object.entries({ read: 'view', execute: 'bash', fetch: 'web_fetch' }))

/** Calls carry no name, but their kind and input tell the built-in tools apart. */
function nameOf({ kind, rawInput }: ReportedCall): string | undefined {
  if (kind === 'edit') return 'file_text' in object(rawInput) ? 'create' : 'edit'
  return NAMES.get(kind)
}

/** An MCP tool is announced as `server-tool`, and asked about as `tool`. */
function mcpTool({ kind, firstTitle, title }: ReportedCall): CallFacts['mcp'] {
  if (kind !== 'other' || !title || !firstTitle?.endsWith(`-${title}`)) return undefined
  return { server: firstTitle.slice(0, -title.length - 1), tool: title }
}

const dialect: Dialect = {
  rewrite(update) {
    const notice =
      update.sessionUpdate === 'agent_message_chunk' && NOTICE.exec(string(at(update, 'content', 'text')) ?? '')
    if (!notice) return update
    const [, severity = '', title = ''] = notice
    return REDUNDANT.test(title) ? undefined : { sessionUpdate: 'notice', severity: severity.toLowerCase(), title }
  },
  describe: (call) => ({ name: nameOf(call), mcp: mcpTool(call) }),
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

/** It cannot be made to ask about a read, only to refuse one. The model can still ask to `cat` the file. */
function deniedReads({ rules, cwd, env }: LaunchRequest): Pick<LaunchOptions, 'args' | 'passed'> {
  // It would match a relative pattern in every folder.
  const anchored = (glob: string): string =>
    glob.startsWith('**/') ? glob : resolve(cwd, withHome(glob, env.HOME ?? homedir())).replaceAll(sep, '/')
  const plain = rules.filter(guardsReads).flatMap((rule) => {
    const { globs, exact } = plainGlobs(rule.path)
    const paths = globs.flatMap(withContents).map(anchored)
    // A comma or a bracket would end the option's value early.
    return exact && rule.tool === undefined && !/[,()]/.test(paths.join('')) ? [{ rule, paths }] : []
  })
  const args = plain.flatMap(({ paths }) => paths.map((path) => `--deny-tool=read(${path})`))
  return { args, passed: plain.map(({ rule }) => rule) }
}

/** It drops the stdio servers of `session/new`. Their variables may be secret, so the file only refers to them. */
function stdioServers({ mcpServers = [], dir }: LaunchRequest): LaunchOptions {
  const env: Record<string, string> = {}
  const refer = (value: string): string => {
    const name = `COPILOT_MCP_VALUE_${Object.keys(env).length}`
    env[name] = value
    return `\${${name}}`
  }
  const servers = mcpServers.flatMap((server) => {
    if (!('command' in server)) return []
    const variables = Object.fromEntries(server.env.map(({ name, value }) => [name, refer(value)]))
    return [[server.name, { type: 'local', command: server.command, args: server.args, env: variables, tools: ['*'] }]]
  })
  if (servers.length === 0) return NO_LAUNCH_OPTIONS
  const config = JSON.stringify({ mcpServers: Object.fromEntries(servers) })
  const file = launchFile(dir, 'copilot-mcp.json', config)
  return { args: [`--additional-mcp-config=@${file}`], env, files: { [file]: config }, passed: [] }
}

function launchOptions(request: LaunchRequest): LaunchOptions {
  const [servers, { args, passed }] = [stdioServers(request), deniedReads(request)]
  return { ...servers, args: [...servers.args, ...args], passed }
}

export const copilot: AcpProfile = {
  ...generic,
  agent: 'copilot',
  name: 'GitHub Copilot',
  description: "GitHub's coding agent.",
  command: 'copilot',
  args: ['--acp'],
  env: ['COPILOT_*', 'GH_TOKEN', 'GH_HOST', 'GITHUB_TOKEN'],
  verified: true,
  warnings: [
    'The name of its grants file is not in its help, and neither is the read(path) rule, which was seen to work.',
  ],
  npm: { package: '@github/copilot' },
  login: { hint: 'Log in with GitHub, or set COPILOT_GITHUB_TOKEN.', command: ['copilot', 'login'] },
  askingModes: [`${MODES}#agent`, `${MODES}#plan`],
  unasked: ['reads'],
  grantFiles: ['~/.copilot/permissions-config.json'],
  sandbox: copilotNeeds,
  launchOptions,
  dialect,
}
