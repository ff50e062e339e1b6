import { at, number } from '../wire/json.ts'
import type { Dialect } from './dialect.ts'
import { generic, NO_LAUNCH_OPTIONS } from './generic.ts'
import type { AcpProfile } from './profile.ts'

const dialect: Dialect = {
  // The first title is the tool's name, except in a replay, where it is already a path or a command.
  describe: ({ firstTitle = '', title }) => ({
    name: /^[a-z][\w-]*$/.test(firstTitle) && title ? firstTitle : undefined,
  }),
  exitCode: ({ rawOutput }) => number(at(rawOutput, 'metadata', 'exit')),
}

export const opencode: AcpProfile = {
  ...generic,
  agent: 'opencode',
  name: 'OpenCode',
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
  launchOptions: () => ({ ...NO_LAUNCH_OPTIONS, env: { OPENCODE_PERMISSION: '{"edit":"ask","bash":"ask"}' } }),
  dialect,
}
