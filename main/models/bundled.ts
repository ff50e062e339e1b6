import type { Settings } from '../../common/settings.ts'

export const bundledAgents = [
  { id: 'coder', name: 'Coder', description: 'Reads, edits and runs code with the model that you choose.' },
  { id: 'reviewer', name: 'Reviewer', description: 'Reviews code and changes. It cannot change files.' },
  { id: 'tour', name: 'Tour', description: 'A scripted demo. Needs no key.' },
] as const

/** Whether the worker serves this agent: a bundled one, or one that settings define by prompt, model or tools. */
export function isStrandsAgent(id: string, settings: Settings): boolean {
  const { command, systemPrompt, model, tools } = settings.agents?.[id] ?? {}
  if (command) return false
  return bundledAgents.some((agent) => agent.id === id) || (systemPrompt ?? model ?? tools) !== undefined
}
