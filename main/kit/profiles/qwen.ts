import { at, string } from '../wire/json.ts'
import type { Dialect } from './dialect.ts'
import { generic } from './generic.ts'
import type { AcpProfile } from './profile.ts'

const dialect: Dialect = {
  notification: (method, { currentModeId }) =>
    method === 'qwen/notify/session/mode-update' ? { sessionUpdate: 'current_mode_update', currentModeId } : undefined,
  describe: ({ meta }) => ({ name: string(meta.toolName) }),
  // A command's content is a report written for the model.
  output: ({ done, kind, rawOutput }, text) =>
    kind !== 'execute' ? text : done ? (string(at(rawOutput, 'output')) ?? text) : undefined,
  requestUsage: (update) => at(update, '_meta', 'usage'),
  allowOnceId: 'proceed_once',
}

export const qwen: AcpProfile = {
  ...generic,
  agent: 'qwen',
  name: 'Qwen Code',
  command: 'qwen',
  args: ['--acp'],
  env: ['QWEN_*', 'OPENAI_*', 'DASHSCOPE_*', 'BAILIAN_*', 'NO_BROWSER'],
  verified: true,
  npm: { package: '@qwen-code/qwen-code' },
  login: { hint: 'Log in from Qwen Code, or set OPENAI_API_KEY, OPENAI_BASE_URL and OPENAI_MODEL.', command: ['qwen'] },
  askingModes: ['default', 'plan'],
  unasked: ['reads', 'read-only commands'],
  grantFiles: ['.qwen/settings.json', '~/.qwen/settings.json'],
  dialect,
}
