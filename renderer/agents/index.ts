import { lazy } from 'react'

export { useAgentName, useAgents } from './use-agents.ts'

export const AgentsPage = lazy(() => import('./AgentsPage.tsx'))
