import { Columns2, FileDiff, GitBranch, History, MessageSquare, RefreshCw, SquareArrowOutUpRight } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import type { SessionSummary } from '../../common/sessions.ts'
import { type ChangeSet, type Checkpoint, filesVersion, type WorkspaceState } from '../../common/workspace.ts'
import { isRunning, useSession } from '../app/index.ts'
import { call, useCall, useFeed } from '../connection/index.ts'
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
} from '../ui/index.ts'
import styles from './changes.module.css'
import { CommentedPatch } from './CommentedPatch.tsx'
import { changeComments, promptFrom, useComments } from './comments.ts'
import { openRewind } from './dialogs.tsx'
import { CHANGED_BY_OTHERS, FileList, isGlanceable } from './FileList.tsx'
import { LandingActions } from './LandingActions.tsx'
import { totalOf } from './total.ts'

const ALL = 'all'
const LIVE_MS = 3000

function scopeOptions(checkpoints: readonly Checkpoint[]): SelectOption<string>[] {
  let turn = 0
  const each = checkpoints.map(({ id, kind, label, at, files }) => ({
    value: String(id),
    label: kind === 'turn' ? `Turn ${++turn}: ${label}` : label,
    description: [formatTime(at), ...(files === undefined ? [] : [plural(files, 'file')])].join(' · '),
  }))
  return [{ value: ALL, label: 'All changes' }, ...each.toReversed()]
}

/** Reloads when a checkpoint is made, when the user comes back from another program, and now and then during a turn. */
function useFresh(reload: () => void, state: WorkspaceState, running: boolean): void {
  const version = filesVersion(state)
  useEffect(reload, [reload, version])
  useEffect(() => {
    const timer = running ? setInterval(reload, LIVE_MS) : undefined
    addEventListener('focus', reload)
    return () => {
      clearInterval(timer)
      removeEventListener('focus', reload)
    }
  }, [reload, running])
}

function CommentsBar({
  session,
  changes,
}: {
  readonly session: SessionSummary
  readonly changes: ChangeSet
}): ReactNode {
  const comments = useComments(session.id).filter(({ remark }) => remark.trim())
  if (comments.length === 0) return null
  async function deliver(): Promise<void> {
    const text = promptFrom(comments, changes.root === session.cwd ? undefined : changes.root)
    await call('sessions.prompt', { sessionId: session.id, blocks: [{ type: 'text', text }] })
    changeComments(session.id, (all) => all.filter((each) => each.remark.trim() && !comments.includes(each)))
  }
  return (
    <div className={styles.footer}>
      <span className={styles.aside}>{plural(comments.length, 'comment')}</span>
      <Button size="small" variant="ghost" onClick={() => changeComments(session.id, () => [])}>
        Clear
      </Button>
      <Button size="small" variant="primary" icon={MessageSquare} onClick={() => attempt(deliver)}>
        Give to the agent
      </Button>
    </div>
  )
}

function Changes({ session, state }: { readonly session: SessionSummary; readonly state: WorkspaceState }): ReactNode {
  const sessionId = session.id
  const [scope, setScope] = useState(ALL)
  const [split, setSplit] = useState(false)
  const checkpoint = state.checkpoints.find(({ id }) => String(id) === scope)
  const { value: changes, error, reload } = useCall('workspace.changes', { sessionId, checkpoint: checkpoint?.id })
  useFresh(reload, state, isRunning(session))
  const rewindTo = checkpoint ?? state.checkpoints.find(({ kind }) => kind === 'turn')

  return (
    <div className={styles.panel}>
      <div className={styles.toolbar}>
        <Select
          compact
          label="Changes to show"
          className={styles.scope}
          value={scope}
          options={scopeOptions(state.checkpoints)}
          onChange={setScope}
        />
        <span className={styles.total}>{changes && <DiffStat {...totalOf(changes)} />}</span>
        <IconButton
          size="small"
          icon={Columns2}
          label="Old and new side by side"
          aria-pressed={split}
          onClick={() => setSplit(!split)}
        />
        <IconButton size="small" icon={RefreshCw} label="Refresh" onClick={reload} />
        <IconButton
          size="small"
          icon={History}
          label={checkpoint ? 'Rewind the files to before this' : 'Rewind the files to the start'}
          disabled={!rewindTo}
          onClick={() => rewindTo && openRewind(sessionId, rewindTo)}
        />
      </div>
      <div className={styles.scroller}>
        {error && (
          <Banner tone="danger" className={styles.padded}>
            {error.message}
          </Banner>
        )}
        {changes?.files.length === 0 && (
          <EmptyState
            icon={FileDiff}
            title={checkpoint ? 'No files changed here' : 'No changes'}
            description="What the agent changes on disk shows here, whether by an edit or a command. Ignored and secret files are left out."
          />
        )}
        {changes && changes.files.length > 0 && (
          <FileList
            key={scope}
            files={changes.files}
            startsOpen={isGlanceable}
            warnings={CHANGED_BY_OTHERS}
            after={({ path, status }) =>
              status !== 'deleted' &&
              state.worktree?.phase !== 'closed' && (
                <IconButton
                  size="small"
                  icon={SquareArrowOutUpRight}
                  label="Open in the editor"
                  onClick={() => attempt(() => call('host.openInEditor', { path: `${changes.root}/${path}` }))}
                />
              )
            }
            renderDiff={(file) => (
              <CommentedPatch
                {...{ sessionId, changes, file }}
                checkpoint={checkpoint?.id}
                layout={split ? 'split' : 'unified'}
              />
            )}
          />
        )}
      </div>
      {changes && <CommentsBar session={session} changes={changes} />}
      <div className={styles.footer}>
        <LandingActions session={session} worktree={state.worktree} />
      </div>
    </div>
  )
}

export default function ChangesPanel({ sessionId }: { readonly sessionId: string }): ReactNode {
  const session = useSession(sessionId)
  const { value: state, error } = useFeed('workspace.watch', { sessionId })
  if (error)
    return (
      <Banner tone="danger" className={styles.padded}>
        {error.message}
      </Banner>
    )
  if (!session || !state) return null
  if (state.off) return <EmptyState icon={GitBranch} title="Changes and checkpoints are off" description={state.off} />
  return <Changes key={sessionId} session={session} state={state} />
}
