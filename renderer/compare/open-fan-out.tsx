import { onDemand, showDialog } from '../ui/index.ts'

const FanOutDialog = onDemand(() => import('./FanOutDialog.tsx'))

export function openFanOut(folder?: string): void {
  showDialog((close) => <FanOutDialog folder={folder} onClose={close} />)
}
