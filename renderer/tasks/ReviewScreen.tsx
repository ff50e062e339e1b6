import type { ReactNode } from 'react'
import { ChangesPanel } from '../changes/index.ts'
import { TaskBar } from './TaskBar.tsx'

/** A task's changes, filling the window. */
export const ReviewScreen = ({ sessionId }: { readonly sessionId: string }): ReactNode => (
  <>
    <TaskBar sessionId={sessionId} />
    <ChangesPanel wide sessionId={sessionId} />
  </>
)
