import { onDemand } from '../ui/index.ts'

export { installAdapter, useActivity } from './activity.ts'
export { useAgentName, useAgentNames, useAgents } from './use-agents.ts'

export const AgentsPage = onDemand(() => import('./AgentsPage.tsx'))
export { useRunName } from './run-name.ts'
