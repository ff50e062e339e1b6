import { onDemand } from '../ui/index.ts'

export { exportEntries } from './transfer/export-session.ts'
export { ChangedFiles } from './ChangedFiles.tsx'

export const HistoryView = onDemand(() => import('./browse/HistoryView.tsx'))
export const FindBar = onDemand(() => import('./session/FindBar.tsx'))
export const Outline = onDemand(() => import('./session/Outline.tsx'))
export const SessionSummaryPanel = onDemand(() => import('./session/SummaryPanel.tsx'))
