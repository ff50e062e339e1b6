import { Approvals } from './approvals.ts'

export { Approvals }
export type { Decision } from './approvals.ts'
export { matchingEntries } from './audit/rows.ts'
export { check } from './check.ts'

export const PolicyLayer = Approvals.layer
