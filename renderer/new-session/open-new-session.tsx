import { foldersKnown } from '../folders/index.ts'
import { showDialog } from '../ui/index.ts'
import { NewSessionDialog, type NewSessionStart } from './NewSessionDialog.tsx'

export function openNewSession(start: NewSessionStart = {}): void {
  void foldersKnown().then(() => showDialog((close) => <NewSessionDialog {...start} onClose={close} />))
}
