export { knownReasoning } from './facts.ts'
export { modelsProblem } from './failures.ts'
export { HostedModel } from './hosted-model.ts'
export { Summariser } from './summariser.ts'
