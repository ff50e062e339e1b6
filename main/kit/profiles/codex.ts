import { at } from '../wire/json.ts'
import type { Dialect } from './dialect.ts'
import { generic } from './generic.ts'
import type { AcpProfile } from './profile.ts'

const dialect: Dialect = {
  describe: ({ kind }) => ({ name: kind === 'edit' ? 'apply_patch' : kind === 'execute' ? 'exec_command' : undefined }),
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
  askingModes: ['read-only'],
  unasked: ['reads', 'sandboxed commands'],
  grantFiles: ['~/.codex/rules'],
  dialect,
}
