import { at, number, parseObject } from '../wire/json.ts'
import type { Dialect } from './dialect.ts'
import { generic, NO_LAUNCH_OPTIONS } from './generic.ts'
import type { AcpProfile, LaunchOptions, LaunchRequest } from './profile.ts'
import { guardsReads, mentioning, plainGlobs } from './rules/globs.ts'
import { opencodeNeeds } from './sandbox-needs.ts'

const dialect: Dialect = {
  // The first title is the tool's name, except in a replay, where it is already a path or a command.
  describe({ firstTitle = '', title, kind }) {
    const name = /^[a-z][\w-]*$/.test(firstTitle) && title ? firstTitle : undefined
    const [, server, tool] = (kind === 'other' && name !== 'apply_patch' && /^([^_]+)_(.+)$/.exec(name ?? '')) || []
    return { name, mcp: server && tool ? { server, tool } : undefined }
  },
  exitCode: ({ rawOutput }) => number(at(rawOutput, 'metadata', 'exit')),
}

/** Left alone, it runs every tool unasked. MCP tools are named `server_tool`, as are two that it keeps switched off. */
const ASKING = {
  '*_*': 'ask',
  plan_enter: 'deny',
  plan_exit: 'deny',
  edit: 'ask',
  bash: 'ask',
  webfetch: 'ask',
  websearch: 'ask',
}

function launchOptions({ rules, env }: LaunchRequest): LaunchOptions {
  const passed = rules.filter(guardsReads)
  // It matches paths from the repository's root, wherever that is.
  const patterns = passed.flatMap(({ path }) => plainGlobs(path).globs).map(mentioning)
  const read = patterns.length > 0 && { read: Object.fromEntries(patterns.map((pattern) => [pattern, 'ask'])) }
  const denied = Object.entries(parseObject(env.OPENCODE_PERMISSION ?? '') ?? {}).filter(
    ([, action]) => action === 'deny',
  )
  const permission = JSON.stringify({ ...ASKING, ...read, ...Object.fromEntries(denied) })
  return { ...NO_LAUNCH_OPTIONS, env: { OPENCODE_PERMISSION: permission }, passed }
}

export const opencode: AcpProfile = {
  ...generic,
  agent: 'opencode',
  name: 'OpenCode',
  description: "An open-source coding agent for any provider's models.",
  command: 'opencode',
  args: ['acp'],
  // It works with any provider's models, so it reads all their keys.
  env: [
    'OPENCODE_*',
    'ANTHROPIC_*',
    'OPENAI_*',
    'AZURE_*',
    'GEMINI_*',
    'GOOGLE_*',
    'AWS_*',
    'OPENROUTER_*',
    'GROQ_*',
    'MISTRAL_*',
    'DEEPSEEK_*',
    'XAI_*',
  ],
  verified: true,
  npm: { package: 'opencode-ai', scripts: true },
  login: {
    hint: "Log in to a provider from OpenCode, or set the provider's key.",
    command: ['opencode', 'auth', 'login'],
  },
  unasked: ['reads'],
  grantFiles: ['opencode.json', '~/.config/opencode/opencode.json'],
  sandbox: opencodeNeeds,
  launchOptions,
  dialect,
}
