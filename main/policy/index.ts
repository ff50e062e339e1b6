export { Approvals, type Decision, type Restrictions } from './approvals.ts'
