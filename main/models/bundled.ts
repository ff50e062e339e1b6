import type { Settings } from '../../common/settings.ts'

interface BundledAgent {
  readonly id: string
  readonly name: string
  readonly description: string
  /** It follows a script, in a sample project of its own, and needs no model. */
  readonly demo?: boolean
}

export const bundledAgents: readonly BundledAgent[] = [
  { id: 'coder', name: 'Coder', description: 'Reads, edits and runs code with the model that you choose.' },
  { id: 'reviewer', name: 'Reviewer', description: 'Reviews code and changes. It cannot change files.' },
  { id: 'tour', name: 'Tour', description: 'A scripted demo. Needs no key.', demo: true },
]

/** Whether the worker serves this agent: a bundled one, or one that settings define by prompt, model or tools. */
export function isStrandsAgent(id: string, settings: Settings): boolean {
  const { command, systemPrompt, model, tools } = settings.agents?.[id] ?? {}
  if (command) return false
  return bundledAgents.some((agent) => agent.id === id) || (systemPrompt ?? model ?? tools) !== undefined
}
