import { bundledAgents } from '../../common/bundled-agents.ts'
import type { Settings } from '../../common/settings.ts'

/** Whether the worker serves this agent: a bundled one, or one that settings define by prompt, model or tools. */
export function isStrandsAgent(id: string, settings: Settings): boolean {
  const { command, systemPrompt, model, tools } = settings.agents?.[id] ?? {}
  if (command) return false
  return bundledAgents.some((agent) => agent.id === id) || (systemPrompt ?? model ?? tools) !== undefined
}
