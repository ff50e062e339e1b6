export { useAgentName, useAgents } from './use-agents.ts'
