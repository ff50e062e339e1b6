import type { AcpProfile, LaunchOptions } from './profile.ts'

export const NO_LAUNCH_OPTIONS: LaunchOptions = { args: [], env: {}, files: {}, passed: [] }

/** What holds for an agent that keeps to plain ACP, and what is assumed of one that nothing is known about. */
export const generic: Omit<AcpProfile, 'agent' | 'name' | 'command'> = {
  specificationVersion: 'acp-v1',
  args: [],
  env: [],
  systemPrompt: { type: 'first-prompt' },
  verified: false,
  warnings: [],
  askingModes: [],
  unasked: ['everything'],
  grantFiles: [],
  launchOptions: () => NO_LAUNCH_OPTIONS,
  dialect: { clientMeta: { terminal_output_delta: true } },
}
