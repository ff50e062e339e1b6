import { Layer } from 'effect'
import { Approvals } from './approvals.ts'
import { SandboxPolicy } from './sandbox-policy.ts'

export { Approvals, SandboxPolicy }
export type { PathSet } from './path-rules.ts'
export { smallText } from './files/disk.ts'
export { holdsSecret, withoutNpmCredentials } from './files/holds-secret.ts'
export { intendedPreset } from './preset.ts'
export type { SandboxRules } from './sandbox-policy.ts'
export type { Decision } from './approvals.ts'
export { matchingEntries, wasAllowed } from './audit/rows.ts'
export { check } from './check.ts'
export { agentGrants } from './agent-grants.ts'
export { enforcementOf } from './enforcement.ts'

export const PolicyLayer = Layer.provideMerge(SandboxPolicy.layer, Approvals.layer)
