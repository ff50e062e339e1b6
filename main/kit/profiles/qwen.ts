import { existsSync } from 'node:fs'
import { at, string } from '../wire/json.ts'
import type { Dialect } from './dialect.ts'
import { generic, NO_LAUNCH_OPTIONS } from './generic.ts'
import type { AcpProfile, LaunchOptions, LaunchRequest } from './profile.ts'
import { launchFile } from './rules/launch-file.ts'
import { toolPatterns } from './rules/tool-patterns.ts'
import { qwenNeeds } from './sandbox-needs.ts'

const SYSTEM_DEFAULTS = [
  '/etc/qwen-code/system-defaults.json',
  '/Library/Application Support/QwenCode/system-defaults.json',
  'C:\\ProgramData\\qwen-code\\system-defaults.json',
]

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

/** The rules go in as the lowest layer of settings, whose lists are merged with the user's. */
function launchOptions({ rules, env, dir }: LaunchRequest): LaunchOptions {
  // Its patterns cannot name a drive.
  const { permissions, passed } = toolPatterns(rules.filter(({ path = '' }) => !/^[a-z]:\//i.test(path)))
  const layerInUse = env.QWEN_CODE_SYSTEM_DEFAULTS_PATH !== undefined || SYSTEM_DEFAULTS.some(existsSync)
  if (passed.length === 0 || layerInUse) return NO_LAUNCH_OPTIONS
  const settings = JSON.stringify({ permissions })
  const file = launchFile(dir, 'qwen.json', settings)
  return { args: [], env: { QWEN_CODE_SYSTEM_DEFAULTS_PATH: file }, files: { [file]: settings }, passed }
}

export const qwen: AcpProfile = {
  ...generic,
  agent: 'qwen',
  name: 'Qwen Code',
  description: "Alibaba's coding agent, for Qwen and other models.",
  command: 'qwen',
  args: ['--acp'],
  env: ['QWEN_*', 'OPENAI_*', 'DASHSCOPE_*', 'BAILIAN_*', 'NO_BROWSER'],
  verified: true,
  npm: { package: '@qwen-code/qwen-code' },
  login: { hint: 'Log in from Qwen Code, or set OPENAI_API_KEY, OPENAI_BASE_URL and OPENAI_MODEL.', command: ['qwen'] },
  askingModes: ['default', 'plan'],
  unasked: ['reads', 'read-only commands'],
  mcpCallLimitMs: 600_000,
  grantFiles: ['.qwen/settings.json', '~/.qwen/settings.json'],
  sandbox: qwenNeeds,
  launchOptions,
  dialect,
}
