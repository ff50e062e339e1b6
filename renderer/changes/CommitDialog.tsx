import { type ReactNode, useState } from 'react'
import { getSession } from '../app/index.ts'
import { call, useCall } from '../connection/index.ts'
import { Banner, Button, Dialog, matchesShortcut, plural, Spinner, TextArea, toast, useSubmit } from '../ui/index.ts'
import styles from './changes.module.css'
import { FileList } from './FileList.tsx'
import { Patch } from './FilePatch.tsx'
import { othersFirst, useSelection } from './use-selection.tsx'

function UncommittedPatch({ sessionId, path }: { readonly sessionId: string; readonly path: string }): ReactNode {
  return <Patch path={path} loaded={useCall('workspace.commitPatch', { sessionId, path })} maxHeight={260} />
}

export default function CommitDialog({
  sessionId,
  onClose,
}: {
  readonly sessionId: string
  readonly onClose: () => void
}): ReactNode {
  const { value: plan, error: failure, reload } = useCall('workspace.planCommit', { sessionId })
  const [message, setMessage] = useState(() => getSession(sessionId)?.title.replace(/…$/, '') ?? '')
  const files = othersFirst(plan?.files)
  const { chosen, checkbox, summary } = useSelection(files, ({ author }) => author === 'session')
  const mixed = files.filter((file) => file.author === 'both' && !chosen.includes(file)).length

  const { busy, error, submit } = useSubmit(async () => {
    const [first, ...rest] = chosen.map(({ path }) => path)
    if (!plan || first === undefined || !message.trim()) return
    const id = await call('workspace.commit', { sessionId, message, seen: plan.seen, paths: [first, ...rest] })
    onClose()
    toast(`Committed ${id}.`)
  }, reload)

  return (
    <Dialog
      size="large"
      title="Commit"
      description={plan && `On ${plan.branch ?? 'a detached head'}, with your git identity and hooks.`}
      onClose={onClose}
      onSubmit={submit}
      footer={
        <>
          {summary}
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit" busy={busy} disabled={chosen.length === 0 || !message.trim()}>
            Commit
          </Button>
        </>
      }
    >
      <TextArea
        label="Commit message"
        rows={2}
        value={message}
        onChange={setMessage}
        onKeyDown={(event) => matchesShortcut(event, 'Mod+Enter') && submit()}
      />
      {(error ?? failure) && (
        <Banner tone="danger" className={styles.verbatim}>
          {error ?? failure?.message}
        </Banner>
      )}
      {!plan && !failure && <Spinner label="Looking for uncommitted files" />}
      {plan && files.length === 0 && <Banner>There is nothing to commit.</Banner>}
      {mixed > 0 && (
        <Banner tone="warning">
          {plural(mixed, 'file holds', 'files hold')} other uncommitted work beside the session's, and will be committed
          only if you select {mixed === 1 ? 'it' : 'them'}.
        </Banner>
      )}
      {files.length > 0 && (
        <FileList
          files={files}
          before={checkbox}
          warnings={{ both: 'Also has other work', others: "Not in the session's changes" }}
          startsOpen={({ author }, index) => author === 'both' && index < 20}
          renderDiff={({ path }) => <UncommittedPatch key={plan?.seen} sessionId={sessionId} path={path} />}
        />
      )}
    </Dialog>
  )
}
