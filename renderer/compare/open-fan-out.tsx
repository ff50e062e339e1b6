import { foldersKnown } from '../folders/index.ts'
import { onDemand, showDialog } from '../ui/index.ts'

const FanOutDialog = onDemand(() => import('./FanOutDialog.tsx'))

export function openFanOut(folder?: string): void {
  void foldersKnown().then(() => showDialog((close) => <FanOutDialog folder={folder} onClose={close} />))
}
