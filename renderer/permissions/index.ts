import { onDemand } from '../ui/index.ts'

export { editRules } from './edit-rules.tsx'
export { presetOptions } from './presets.tsx'
export { openAuditLog } from './section.ts'
export { MarkedText, Reason, spelledOut } from './verdict-text.tsx'

export const PermissionsPage = onDemand(() => import('./PermissionsPage.tsx'))
