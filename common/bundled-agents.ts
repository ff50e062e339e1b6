import type { AgentInfo } from './agents.ts'

export const bundledAgents: readonly Pick<AgentInfo, 'id' | 'name' | 'description' | 'demo'>[] = [
  { id: 'coder', name: 'Coder', description: 'Reads, edits and runs code with the model that you choose.' },
  { id: 'reviewer', name: 'Reviewer', description: 'Reviews code and changes. It cannot change files.' },
  { id: 'tour', name: 'Tour', description: 'A scripted demo. Needs no key.', demo: true },
]

export const demoAgent = bundledAgents.find(({ demo }) => demo)
