import { lazy } from 'react'

export { editRules } from './edit-rules.tsx'
export { presetOptions } from './presets.tsx'
export { openAuditLog } from './section.ts'
export { MarkedText, pathIn, Reason, spelledOut } from './verdict-text.tsx'

export const PermissionsPage = lazy(() => import('./PermissionsPage.tsx'))
