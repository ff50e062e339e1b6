import type { Checkpoint } from '../../common/workspace.ts'
import { onDemand, showDialog, toast } from '../ui/index.ts'

const RewindDialog = onDemand(() => import('./RewindDialog.tsx'))
const CommitDialog = onDemand(() => import('./CommitDialog.tsx'))
const PushDialog = onDemand(() => import('./PushDialog.tsx'))

/** Shows what going back to a checkpoint would do. Undoing a rewind or a keep is a rewind too. */
export function openRewind(
  sessionId: string,
  checkpoint: Pick<Checkpoint, 'id' | 'kind'> & { readonly label?: string },
): void {
  const onDone = (undo: number): void =>
    toast('The files are back as they were.', {
      action: { label: 'Undo', run: () => openRewind(sessionId, { id: undo, kind: 'rewind' }) },
    })
  showDialog((close) => <RewindDialog {...{ sessionId, checkpoint, onDone }} onClose={close} />)
}

export function openPush(sessionId: string): void {
  showDialog((close) => <PushDialog sessionId={sessionId} onClose={close} />)
}

export function openCommit(sessionId: string): void {
  showDialog((close) => <CommitDialog sessionId={sessionId} onClose={close} />)
}
