import { foldersKnown } from '../folders/index.ts'
import { onDemand, showDialog } from '../ui/index.ts'
import type { Given } from './use-start.ts'

const FanOutDialog = onDemand(() => import('./FanOutDialog.tsx'))

export function openFanOut(given: Given = {}): void {
  void foldersKnown().then(() => showDialog((close) => <FanOutDialog {...given} onClose={close} />))
}
