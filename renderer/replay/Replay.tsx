import { Play } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import { changedFiles, type Timeline } from '../../common/history.ts'
import { useFeed } from '../connection/index.ts'
import { ChangedFiles } from '../history/index.ts'
import { Markdown } from '../markdown/index.ts'
import { PlanList, Transcript, usePlan } from '../transcript/index.ts'
import { Button, EmptyState, Spinner } from '../ui/index.ts'
import { Controls } from './Controls.tsx'
import styles from './Replay.module.css'
import { usePlayer } from './use-player.ts'

interface ReplayProps {
  readonly sessionId: string
  readonly onClose: () => void
}

interface MomentProps {
  readonly sessionId: string
  readonly timeline: Timeline
  readonly seq: number
}

/** The plan and the changed files at the moment shown. */
function Moment({ sessionId, timeline: { files, hasPlan }, seq }: MomentProps): ReactNode {
  const { entries = [], markdown, path } = usePlan(sessionId) ?? {}
  const reached = files.reduce(
    (last, { seq: from, until = from }) => Math.max(last, until <= seq ? until : from <= seq ? from : 0),
    0,
  )
  const changed = useMemo(() => changedFiles(files, reached), [files, reached])
  return (
    <div role="group" aria-label="At this moment" tabIndex={0} className={styles.moment}>
      {hasPlan && (
        <div>
          <h3>Plan</h3>
          {entries.length > 0 && <PlanList entries={entries} />}
          {markdown && <Markdown text={markdown} className={styles.plan} />}
          {entries.length === 0 && !markdown && <p>{path || 'None at this point'}</p>}
        </div>
      )}
      {files.length > 0 && (
        <div>
          <h3>Changed files</h3>
          {changed.length > 0 ? <ChangedFiles files={changed} /> : <p>None at this point</p>}
        </div>
      )}
    </div>
  )
}

function Playback({ sessionId, timeline, onClose }: ReplayProps & { readonly timeline: Timeline }): ReactNode {
  const player = usePlayer(timeline)
  const start = (
    <EmptyState icon={Play} title="The start of the session" description="Play, step or drag along the timeline." />
  )
  return (
    <div
      role="group"
      aria-label="Session replay"
      className={styles.replay}
      onKeyDown={({ key, defaultPrevented, currentTarget, target }) => {
        // Escape in a pop-up arrives here too, through its portal.
        if (key === 'Escape' && !defaultPrevented && currentTarget.contains(target as Node)) onClose()
      }}
    >
      <div className={styles.stage}>
        <div className={styles.transcript}>
          <Transcript sessionId={sessionId} upTo={player.seq} empty={start} />
        </div>
        {(timeline.hasPlan || timeline.files.length > 0) && (
          <Moment sessionId={sessionId} timeline={timeline} seq={player.seq} />
        )}
      </div>
      <Controls timeline={timeline} player={player} onClose={onClose} />
    </div>
  )
}

/** A session as it was at any moment. It reads the journal only: no agent starts and nothing runs. */
export default function Replay({ sessionId, onClose }: ReplayProps): ReactNode {
  const { value: timeline, error } = useFeed('history.timeline', { sessionId })
  if (timeline?.seq) return <Playback sessionId={sessionId} timeline={timeline} onClose={onClose} />
  if (!timeline && !error) return <EmptyState title={<Spinner label="Loading the timeline" />} />
  return (
    <EmptyState
      icon={Play}
      title={error ? 'The replay cannot be loaded' : 'Nothing to replay yet'}
      description={error?.message ?? 'Send a prompt first.'}
      actions={<Button onClick={onClose}>Close replay</Button>}
    />
  )
}
