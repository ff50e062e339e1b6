import { lazy } from 'react'
import { showDialog } from '../ui/index.ts'

const FanOutDialog = lazy(() => import('./FanOutDialog.tsx'))

export function openFanOut(folder?: string): void {
  showDialog((close) => <FanOutDialog folder={folder} onClose={close} />)
}
