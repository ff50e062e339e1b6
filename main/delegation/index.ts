export { readyAgents } from './agents.ts'
export { Delegations, ResumeDelegations } from './delegations.ts'
