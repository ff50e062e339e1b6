import type { ReactNode } from 'react'
import { type Checkpoint, pathsOf } from '../../common/workspace.ts'
import { call, useCall } from '../connection/index.ts'
import { Banner, Button, Dialog, plural, Spinner, useSubmit } from '../ui/index.ts'
import { CHANGED_BY_OTHERS, FileList, isGlanceable } from './FileList.tsx'
import { FilePatch } from './FilePatch.tsx'
import { othersFirst, useSelection } from './use-selection.tsx'

interface RewindDialogProps {
  readonly sessionId: string
  readonly checkpoint: Pick<Checkpoint, 'id' | 'kind'> & { readonly label?: string }
  readonly onDone: (undo: number) => void
  readonly onClose: () => void
}

export default function RewindDialog({ sessionId, checkpoint, onDone, onClose }: RewindDialogProps): ReactNode {
  const request = { sessionId, checkpoint: checkpoint.id }
  const { value: plan, error: failure, reload } = useCall('workspace.planRewind', request)
  const files = othersFirst(plan?.files)
  const { chosen, checkbox, summary } = useSelection(files, ({ author }) => author !== 'others')
  const shared = chosen.filter(({ author }) => author !== 'session').length

  const { busy, error, submit } = useSubmit(async () => {
    const [first, ...rest] = chosen.flatMap(pathsOf)
    if (!plan || first === undefined) return
    const undo = await call('workspace.rewind', { ...request, seen: plan.from, paths: [first, ...rest] })
    onClose()
    onDone(undo)
  }, reload)

  const isTurn = checkpoint.kind === 'turn'
  return (
    <Dialog
      size="large"
      title={isTurn ? `Rewind the files to before “${checkpoint.label}”` : `Undo the ${checkpoint.kind}`}
      description="This is what will happen to each file. The conversation stays, and you can undo this."
      onClose={onClose}
      onSubmit={submit}
      footer={
        <>
          {summary}
          <Button onClick={onClose}>Cancel</Button>
          <Button variant={shared > 0 ? 'danger' : 'primary'} type="submit" busy={busy} disabled={chosen.length === 0}>
            {isTurn ? 'Rewind' : 'Undo'}
          </Button>
        </>
      }
    >
      {(error ?? failure) && <Banner tone="danger">{error ?? failure?.message}</Banner>}
      {!plan && !failure && <Spinner label="Comparing the files" />}
      {shared > 0 && (
        <Banner tone="warning">
          You or another session also changed {plural(shared, 'selected file')}. Those changes will be taken out too.
        </Banner>
      )}
      {plan && plan.blocked.length > 0 && (
        <Banner>
          Something that checkpoints do not cover is in the way of {plan.blocked.slice(0, 10).join(', ')}, which cannot
          come back.
        </Banner>
      )}
      {plan && files.length === 0 && <Banner>The files are already as they were then.</Banner>}
      {plan && files.length > 0 && (
        <FileList
          files={files}
          before={checkbox}
          warnings={CHANGED_BY_OTHERS}
          startsOpen={(file, index) =>
            file.author === 'both' ? index < 20 : files.length <= 3 && isGlanceable(file, index)
          }
          renderDiff={(file) => <FilePatch sessionId={sessionId} changes={plan} file={file} maxHeight={260} />}
        />
      )}
    </Dialog>
  )
}
