import { WeftError } from '../../common/errors.ts'
import type { Preset } from '../../common/rules.ts'
import type { Reach, SandboxProblem } from '../../common/sandbox.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import type { SandboxSetting, Settings } from '../../common/settings.ts'
import { projectSettings } from '../settings/index.ts'

export type Level = Exclude<Reach['level'], 'unconfined'>

export const TURNED_OFF: SandboxProblem = { problem: 'The sandbox is turned off in the settings.' }

export const settingFor = (settings: Settings, { agent, project }: SessionRecord): SandboxSetting =>
  projectSettings(settings, project).sandbox ?? settings.agents?.[agent]?.sandbox ?? settings.sandbox ?? 'on'

export const levelOf = (preset: Preset): Level =>
  preset === 'auto' ? 'confines' : preset === 'read-only' ? 'no-writes' : 'hides'

const advice = ({ problem, fix }: SandboxProblem): string => (fix ? `${problem}\nTo get one, run: ${fix}` : problem)

export const autoRefused = (problem: SandboxProblem): WeftError =>
  new WeftError({
    message: `The preset auto needs the sandbox. ${advice(problem)}\nUntil then, choose another preset.`,
  })

export const choiceNeeded = (agent: string, file: string, problem: SandboxProblem): WeftError =>
  new WeftError({
    message: `${agent} could read ${file} without asking, because there is no sandbox. ${advice(problem)}\nTo start agents anyway, set "sandbox" to "if-available" in the settings.`,
    kind: 'no-sandbox',
  })
