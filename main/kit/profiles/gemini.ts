import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { foldersUpFrom, isWithin } from '../../paths.ts'
import { at, parseObject, string } from '../wire/json.ts'
import type { CallFacts, Dialect } from './dialect.ts'
import { generic, NO_LAUNCH_OPTIONS } from './generic.ts'
import type { AcpProfile, LaunchOptions, LaunchRequest } from './profile.ts'
import { guardsReads } from './rules/globs.ts'
import { launchFile } from './rules/launch-file.ts'
import { geminiNeeds } from './sandbox-needs.ts'

const MODE_UPDATE = /^\[MODE_UPDATE\] (\w+)$/
/** What the replay passes off as the user's words. */
const NOT_THE_USER = /^(<session_context>|\[Function Response: )/
/** Its other form, `[current working directory …]`, names the folder of the process and not of the session. */
const FOLDER = /^\[in (.+?)\](?: \(| \[background\]|$)/

/** A fetch takes a prompt, and visits every address in it. */
function onlyUrl(title: string): string | undefined {
  const addresses = title.match(/\w+:\/\/\S+/g)
  // A long prompt is cut short in the title, and may hold more.
  return addresses?.length === 1 && !title.endsWith('..."') ? addresses[0].replace(/"$/, '') : undefined
}

function mcpTool(meta: unknown): CallFacts['mcp'] {
  const [server, tool] = [string(at(meta, 'server_name')), string(at(meta, 'tool_name'))]
  return server && tool ? { server, tool } : undefined
}

const dialect: Dialect = {
  rewrite(update) {
    const text = string(at(update, 'content', 'text')) ?? ''
    if (update.sessionUpdate === 'user_message_chunk' && NOT_THE_USER.test(text)) return undefined
    const mode = update.sessionUpdate === 'agent_message_chunk' ? MODE_UPDATE.exec(text)?.[1] : undefined
    return mode ? { sessionUpdate: 'current_mode_update', currentModeId: mode } : update
  },
  // There is no raw input. A command is its call's title, except in a replay, which has lost it.
  describe: ({ id, kind, title, firstText, meta }) => ({
    name: string(at(meta, 'gemini-cli', 'mcp', 'tool_name')) ?? /^(.+?)__/.exec(id)?.[1],
    mcp: mcpTool(at(meta, 'gemini-cli', 'mcp')),
    url: kind === 'fetch' ? onlyUrl(title ?? '') : undefined,
    ...(kind === 'execute' && title !== 'Shell' && { command: title, cwd: FOLDER.exec(firstText ?? '')?.[1] }),
  }),
  output({ done, kind }, text) {
    if (!done) return undefined
    // A command's lines are padded to the width of a terminal.
    return kind === 'execute'
      ? text
          ?.split('\n')
          .map((line) => line.trimEnd())
          .join('\n')
      : text
  },
  readsMissingFiles: true,
}

const homeIn = (env: LaunchRequest['env']): string => env.GEMINI_CLI_HOME ?? env.HOME ?? homedir()

/** At the lowest priority, so that a stricter rule of the user's own still holds. */
const ASK_ABOUT_READS = '[[rule]]\ntoolName = "read_file"\ndecision = "ask_user"\npriority = 0\n'

/**
 * It starts no MCP server in a folder that it does not trust, such as a new worktree. Trust also has it load the
 * folder's `.gemini` and `.env`, so it is given only where there are none, and where the user has not refused it.
 */
function trustForServers({ mcpServers = [], cwd, env }: LaunchRequest): LaunchOptions['env'] {
  const home = homeIn(env)
  const isConfigured = (): boolean =>
    foldersUpFrom(cwd)
      .filter((folder) => !(isWithin(home, cwd) && isWithin(folder, home)))
      .some((folder) => existsSync(join(folder, '.gemini')) || existsSync(join(folder, '.env')))
  const isDistrusted = (): boolean => {
    const file = env.GEMINI_CLI_TRUSTED_FOLDERS_PATH ?? join(home, '.gemini', 'trustedFolders.json')
    const choices = existsSync(file) ? parseObject(readFileSync(file, 'utf8')) : {}
    return (
      !choices || Object.keys(choices).some((folder) => choices[folder] === 'DO_NOT_TRUST' && isWithin(folder, cwd))
    )
  }
  if (mcpServers.length === 0 || env.GEMINI_CLI_TRUST_WORKSPACE || isConfigured() || isDistrusted()) return {}
  return { GEMINI_CLI_TRUST_WORKSPACE: 'true' }
}

function readPolicy({ rules, env, dir }: LaunchRequest): LaunchOptions {
  const passed = rules.filter(guardsReads)
  if (passed.length === 0) return NO_LAUNCH_OPTIONS
  const file = launchFile(dir, 'gemini.toml', ASK_ABOUT_READS)
  // The option stands in for the user's own folder of policies, so that is named again.
  const own = join(homeIn(env), '.gemini', 'policies')
  return { args: ['--policy', file, '--policy', own], env: {}, files: { [file]: ASK_ABOUT_READS }, passed }
}

export const gemini: AcpProfile = {
  ...generic,
  agent: 'gemini',
  name: 'Gemini CLI',
  description: "Google's coding agent.",
  command: 'gemini',
  args: ['--acp'],
  env: ['GEMINI_*', 'GOOGLE_*', 'NO_BROWSER'],
  verified: true,
  npm: { package: '@google/gemini-cli' },
  login: {
    hint: 'Set GEMINI_API_KEY, or log in with a Google account that has a Code Assist licence.',
    command: ['gemini'],
  },
  askingModes: ['default', 'plan'],
  unasked: ['reads', 'read-only commands'],
  mcpCallLimitMs: 600_000,
  grantFiles: ['~/.gemini/policies'],
  sandbox: geminiNeeds,
  launchOptions: (request) => ({ ...readPolicy(request), env: trustForServers(request) }),
  dialect,
}
