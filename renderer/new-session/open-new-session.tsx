import { foldersKnown } from '../folders/index.ts'
import { showDialog } from '../ui/index.ts'
import { loadHabits } from './habits.ts'
import { NewSessionDialog } from './NewSessionDialog.tsx'
import type { Given } from './use-start.ts'

export function openNewSession(given: Given = {}): void {
  void foldersKnown()
    .then(loadHabits)
    .then(() => showDialog((close) => <NewSessionDialog {...given} onClose={close} />))
}
