import { lazy } from 'react'

export { exportEntries } from './transfer/export-session.ts'
export { ChangedFiles } from './ChangedFiles.tsx'

export const HistoryView = lazy(() => import('./browse/HistoryView.tsx'))
export const FindBar = lazy(() => import('./session/FindBar.tsx'))
export const Outline = lazy(() => import('./session/Outline.tsx'))
export const SessionSummaryPanel = lazy(() => import('./session/SummaryPanel.tsx'))
