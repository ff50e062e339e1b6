import { showDialog } from '../ui/index.ts'
import { NewSessionDialog, type NewSessionStart } from './NewSessionDialog.tsx'

export function openNewSession(start: NewSessionStart = {}): void {
  showDialog((close) => <NewSessionDialog {...start} onClose={close} />)
}
