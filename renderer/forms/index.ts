export { useAgentOptions } from './use-agent-options.tsx'
export { useSubmit } from './use-submit.ts'
