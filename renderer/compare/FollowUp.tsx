import { Columns3, MessagesSquare } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { addToDraft, loadDraft, openView } from '../app/index.ts'
import { call } from '../connection/index.ts'
import {
  Banner,
  Button,
  Dialog,
  IconButton,
  matchesShortcut,
  showDialog,
  TextArea,
  toast,
  useSubmit,
} from '../ui/index.ts'

function FollowUpDialog({ group, onClose }: { readonly group: string; readonly onClose: () => void }): ReactNode {
  const [text, setText] = useState('')
  const { busy, error, submit } = useSubmit(async () => {
    if (!text.trim()) return
    const refusals = await call('runs.followUp', { group, text })
    onClose()
    for (const { sessionId, message } of refusals) {
      await loadDraft(sessionId)
      addToDraft(sessionId, text)
      toast(`${message} The prompt is in its draft.`, { tone: 'danger' })
    }
  })
  return (
    <Dialog
      title="Follow up with all"
      description="It goes to every run that you have not discarded. A run that is busy gets it next."
      onClose={onClose}
      onSubmit={submit}
      footer={
        <Button variant="primary" type="submit" busy={busy} disabled={!text.trim()}>
          Ask all
        </Button>
      }
    >
      {error && <Banner tone="danger">{error}</Banner>}
      <TextArea
        label="Prompt"
        rows={4}
        value={text}
        onChange={setText}
        onKeyDown={(event) => matchesShortcut(event, 'Mod+Enter') && submit()}
      />
    </Dialog>
  )
}

export function openFollowUp(group: string): void {
  showDialog((close) => <FollowUpDialog group={group} onClose={close} />)
}

/** For the bar above each run of a fan-out. */
export function GroupActions({ group }: { readonly group: string }): ReactNode {
  return (
    <>
      <IconButton size="small" icon={MessagesSquare} label="Follow up with all" onClick={() => openFollowUp(group)} />
      <Button size="small" variant="ghost" icon={Columns3} onClick={() => openView({ type: 'compare', group })}>
        Compare
      </Button>
    </>
  )
}
