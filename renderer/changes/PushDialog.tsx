import { Sparkles } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { safeHref } from '../../common/markdown/dialect.ts'
import type { PushPlan } from '../../common/workspace.ts'
import { getSession } from '../app/index.ts'
import { call, useCall } from '../connection/index.ts'
import {
  Badge,
  Banner,
  Button,
  Checkbox,
  cx,
  Dialog,
  plural,
  Select,
  Spinner,
  TextArea,
  TextField,
  toast,
  useSubmit,
} from '../ui/index.ts'
import styles from './changes.module.css'
import { FileName } from './FileList.tsx'
import { showNotes } from './notes.tsx'

function Outgoing({ plan: { commits, files } }: { readonly plan: PushPlan }): ReactNode {
  const warned = files.filter(({ warning }) => warning).length
  if (commits.length === 0)
    return <Banner>The remote already has every commit of this branch. Uncommitted changes are not pushed.</Banner>
  return (
    <>
      <ul className={cx(styles.boxed, styles.lines)} aria-label="Commits" tabIndex={0}>
        {commits.map(({ id, subject, author, earlier }) => (
          <li key={id}>
            <code>{id}</code>
            <span className={cx('truncate', styles.grow)}>{subject}</span>
            {earlier && <Badge tone="warning">From before this session</Badge>}
            <span className={styles.quiet}>{author}</span>
          </li>
        ))}
      </ul>
      {warned > 0 && (
        <Banner tone="warning">
          Check {plural(warned, 'marked file')} first: pushing publishes {warned === 1 ? 'it' : 'them'}.
        </Banner>
      )}
      <span className={styles.quiet}>Files in those commits</span>
      <ul className={cx(styles.boxed, styles.lines)} aria-label="Files in those commits" tabIndex={0}>
        {files.map(({ path, warning }) => (
          <li key={path} data-tooltip={path}>
            <FileName path={path} />
            {warning && <Badge tone="warning">{warning}</Badge>}
          </li>
        ))}
      </ul>
    </>
  )
}

export default function PushDialog({
  sessionId,
  onClose,
}: {
  readonly sessionId: string
  readonly onClose: () => void
}): ReactNode {
  const [remote, setRemote] = useState<string>()
  const { value: plan, error: failure, loading, reload } = useCall('workspace.planPush', { sessionId, remote })
  const [request, setRequest] = useState<{ title: string; body: string }>()

  const { busy, error, submit } = useSubmit(async () => {
    if (!plan || loading) return
    const notes = await call('workspace.push', { sessionId, remote: plan.remote, head: plan.head })
    toast(`Pushed ${plan.branch} to ${plan.remote}.`)
    if (request) {
      const address = await call('workspace.pullRequest', { sessionId, ...request })
      const href = safeHref(address)
      toast(`Opened ${address}`, {
        action: href ? { label: 'View', run: () => void open(href, '_blank', 'noopener') } : undefined,
      })
    }
    onClose()
    showNotes('Pushed', notes)
  }, reload)

  const draft = useSubmit(async () => setRequest(await call('tasks.draft', { id: sessionId, kind: 'pull-request' })))
  const propose = (): typeof request => ({
    title: plan?.commits.findLast(({ earlier }) => !earlier)?.subject ?? getSession(sessionId)?.title ?? '',
    body: '',
  })
  return (
    <Dialog
      title="Push"
      description={plan && `${plural(plan.commitCount, 'commit')} of ${plan.branch} to ${plan.remote}.`}
      onClose={onClose}
      onSubmit={submit}
      footer={
        <>
          {request && (
            <Button variant="ghost" icon={Sparkles} className={styles.aside} busy={draft.busy} onClick={draft.submit}>
              Have the agent write it
            </Button>
          )}
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit" busy={busy} disabled={!plan || request?.title.trim() === ''}>
            {request ? 'Push and open the pull request' : 'Push'}
          </Button>
        </>
      }
    >
      {(error ?? draft.error ?? failure) && (
        <Banner tone="danger" className={styles.verbatim}>
          {error ?? draft.error ?? failure?.message}
        </Banner>
      )}
      {!plan && !failure && <Spinner label="Looking for commits" />}
      {plan && plan.remotes.length > 1 && (
        <Select
          label="Remote"
          value={plan.remote}
          options={plan.remotes.map((value) => ({ value, label: value }))}
          onChange={setRemote}
        />
      )}
      {plan && <Outgoing plan={plan} />}
      {plan && (
        <Checkbox
          label="Open a pull request"
          description={plan.pullRequests ? undefined : "This needs gh, GitHub's command line, which is not installed."}
          disabled={!plan.pullRequests}
          checked={request !== undefined}
          onChange={(on) => setRequest(on ? propose() : undefined)}
        />
      )}
      {request && (
        <>
          <TextField label="Title" value={request.title} onChange={(title) => setRequest({ ...request, title })} />
          <TextArea label="Description" value={request.body} onChange={(body) => setRequest({ ...request, body })} />
        </>
      )}
    </Dialog>
  )
}
