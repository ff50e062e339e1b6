import { Columns2, FileDiff, GitBranch, History, Maximize2, MessageSquare, RefreshCw } from 'lucide-react'
import { type ComponentProps, type ReactNode, useState } from 'react'
import type { LineChange } from '../../common/line-change.ts'
import { isFinished, type Task } from '../../common/tasks.ts'
import type { ChangedFile, ChangeSet, Checkpoint } from '../../common/workspace.ts'
import { isBusy, openView, useArrangement, useTask } from '../app/index.ts'
import { call, useFeed } from '../connection/index.ts'
import {
  attempt,
  Banner,
  Button,
  DiffStat,
  EmptyState,
  formatTime,
  IconButton,
  plural,
  Select,
  type SelectOption,
  toast,
  toastError,
  useSubmit,
} from '../ui/index.ts'
import styles from './changes.module.css'
import { openRewind } from './dialogs.tsx'
import { LastAnswer } from './LastAnswer.tsx'
import { ReviewedFiles } from './ReviewedFiles.tsx'
import { totalOf } from './total.ts'
import { type Scope, useChanges } from './use-changes.ts'
import { useReview } from './use-review.ts'

function scopeOptions(checkpoints: readonly Checkpoint[], hasUnseen: boolean): SelectOption<string>[] {
  let turn = 0
  const each = checkpoints.map(({ id, kind, label, at, files }) => ({
    value: String(id),
    label: kind === 'turn' ? `Turn ${++turn}: ${label}` : label,
    description: [formatTime(at), ...(files === undefined ? [] : [plural(files, 'file')])].join(' · '),
  }))
  return [
    { value: 'all', label: 'All changes' },
    { value: 'unseen', label: 'Since I last looked', description: hasUnseen ? undefined : 'Nothing is new' },
    ...each.toReversed(),
  ]
}

interface ReviewProps extends Omit<ComponentProps<typeof ReviewedFiles>, 'review'> {
  readonly task: Task
  readonly onGiven: () => void
}

function Review({ task, onGiven, ...files }: ReviewProps): ReactNode {
  const review = useReview(task.id, files.changes)
  const count = review.comments.filter(({ remark }) => remark.trim()).length
  const give = useSubmit(() => call('reviews.give', { taskId: task.id }).then(onGiven), toastError)
  return (
    <>
      <ReviewedFiles {...files} review={review} />
      {count > 0 && (
        <div className={styles.footer}>
          <span className={styles.aside}>{plural(count, 'comment')}</span>
          <Button size="small" variant="ghost" onClick={() => review.drop()}>
            Drop all
          </Button>
          <Button size="small" variant="primary" icon={MessageSquare} busy={give.busy} onClick={give.submit}>
            Give to the agent
          </Button>
        </div>
      )}
    </>
  )
}

async function revert(
  sessionId: string,
  { from, to }: ChangeSet,
  file: ChangedFile,
  change?: LineChange,
): Promise<void> {
  const lines = change && { start: change.newStart, count: change.newCount }
  const undo = await call('tasks.revert', { id: sessionId, from, to, path: file.path, oldPath: file.from, lines })
  toast(`Reverted ${change ? 'a change in ' : ''}${file.path}.`, {
    action: { label: 'Undo', run: () => openRewind(sessionId, { id: undo, kind: 'rewind' }) },
  })
}

interface PanelProps {
  readonly sessionId: string
  /** It fills the window. */
  readonly wide?: boolean
}

interface ChangesProps extends PanelProps {
  readonly task: Task
  readonly checkpoints: readonly Checkpoint[]
}

function Changes({ sessionId, task, checkpoints, wide = false }: ChangesProps): ReactNode {
  const [choice, setChoice] = useState('all')
  const [typing, setTyping] = useState(false)
  const splitKey = wide ? 'splitReview' : 'splitChanges'
  const split = useArrangement((state) => state[splitKey])
  const checkpoint = checkpoints.find(({ id }) => String(id) === choice)
  const scope: Scope = checkpoint ?? (choice === 'unseen' ? 'unseen' : 'all')
  const { value: changes, error, hasUnseen, markSeen, reload } = useChanges(task, sessionId, scope, typing)
  const rewindTo = checkpoint ?? checkpoints.find(({ kind }) => kind === 'turn')
  const onDisk = task.worktree?.phase !== 'closed'
  const revertible = onDisk && !checkpoint && !isBusy(task) && !isFinished(task)

  return (
    <div
      className={styles.panel}
      onFocus={({ target }) => setTyping(target.matches('[data-comment] textarea'))}
      onBlur={() => setTyping(false)}
    >
      <div className={styles.toolbar}>
        <Select
          compact
          label="Changes to show"
          className={styles.scope}
          value={choice}
          options={scopeOptions(checkpoints, hasUnseen)}
          onChange={setChoice}
        />
        {scope === 'all' && hasUnseen && (
          <Button size="small" variant="primary" onClick={() => setChoice('unseen')}>
            Show what is new
          </Button>
        )}
        <span className={styles.total}>{changes && <DiffStat {...totalOf(changes)} />}</span>
        <IconButton
          size="small"
          icon={Columns2}
          label="Old and new side by side"
          aria-pressed={split}
          onClick={() => useArrangement.setState({ [splitKey]: !split })}
        />
        <IconButton size="small" icon={RefreshCw} label="Refresh" onClick={reload} />
        <IconButton
          size="small"
          icon={History}
          label={checkpoint ? 'Rewind the files to before this' : 'Rewind the files to the start'}
          disabled={!rewindTo}
          onClick={() => rewindTo && openRewind(sessionId, rewindTo)}
        />
        {!wide && (
          <IconButton
            size="small"
            icon={Maximize2}
            label="Fill the window"
            onClick={() => openView({ type: 'review', sessionId })}
          />
        )}
      </div>
      {error && (
        <Banner tone="danger" className={styles.padded}>
          {error.message}
        </Banner>
      )}
      {changes && (
        <Review
          key={choice}
          {...{ task, sessionId, changes, split, wide, onDisk }}
          onGiven={markSeen}
          onRevert={
            revertible ? (...what) => attempt(() => revert(sessionId, changes, ...what).finally(reload)) : undefined
          }
        >
          {wide && <LastAnswer key={task.updatedAt} task={task} />}
          {changes.files.length === 0 && (
            <EmptyState
              icon={FileDiff}
              title={checkpoint ? 'No files changed here' : scope === 'unseen' ? 'Nothing is new' : 'No changes'}
              description="What the agent changes on disk shows here, whether by an edit or a command. Ignored and secret files are left out."
            />
          )}
        </Review>
      )}
    </div>
  )
}

/** The work of a session's task, for review. */
export default function ChangesPanel(props: PanelProps): ReactNode {
  const task = useTask(props.sessionId)
  const { value: state, error } = useFeed('workspace.watch', { sessionId: props.sessionId })
  if (error)
    return (
      <Banner tone="danger" className={styles.padded}>
        {error.message}
      </Banner>
    )
  if (state?.off) return <EmptyState icon={GitBranch} title="Changes and checkpoints are off" description={state.off} />
  return task && state && <Changes key={props.sessionId} {...props} task={task} checkpoints={state.checkpoints} />
}
