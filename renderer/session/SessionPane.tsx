import { Paperclip } from 'lucide-react'
import { type DragEvent, type ReactNode, useState } from 'react'
import type { SessionState, SessionSummary } from '../../common/sessions.ts'
import { setPane, usePane, useSession } from '../app/index.ts'
import { ApprovalCards } from '../approvals/index.ts'
import { TurnActions } from '../changes/index.ts'
import { GroupActions } from '../compare/index.ts'
import { attachFiles, Composer } from '../composer/index.ts'
import { useFeed } from '../connection/index.ts'
import { HandOffNotice } from '../handoff/index.ts'
import { FindBar } from '../history/index.ts'
import { Replay } from '../replay/index.ts'
import { RunningCommands } from '../terminal/index.ts'
import { TaskBar } from '../tasks/index.ts'
import { Transcript } from '../transcript/index.ts'
import { Banner, ErrorBoundary } from '../ui/index.ts'
import { Greeting, Notices, Working } from './notices.tsx'
import { PlanBar } from './PlanBar.tsx'
import { QuestionForm } from './QuestionForm.tsx'
import styles from './SessionPane.module.css'
import { SidePanel } from './SidePanel.tsx'

const nothingYet = { controls: {}, queue: [], questions: [] }

const holdsFiles = (event: DragEvent): boolean => event.dataTransfer.types.includes('Files')

function Conversation({ session }: { readonly session: SessionSummary }): ReactNode {
  const sessionId = session.id
  const { value, error } = useFeed('sessions.watch', { sessionId })
  // A tab that returns holds the value that it left with, until the feed answers again.
  const state: SessionState =
    value && value.updatedAt >= session.updatedAt ? value : { ...nothingYet, ...value, ...session }
  const [dropping, setDropping] = useState(false)
  const replay = usePane(sessionId, 'replay')
  const finding = usePane(sessionId, 'find') !== undefined && !replay

  function onDrop(event: DragEvent): void {
    event.preventDefault()
    setDropping(false)
    void attachFiles(sessionId, [...event.dataTransfer.files])
  }

  return (
    <div
      className={styles.conversation}
      onDragEnter={(event) => setDropping(holdsFiles(event))}
      onDrop={(event) => holdsFiles(event) && onDrop(event)}
    >
      {finding && (
        <ErrorBoundary name="Find">
          <FindBar sessionId={sessionId} onClose={() => setPane(sessionId, { find: undefined, wantsFocus: true })} />
        </ErrorBoundary>
      )}
      <div className={styles.transcript}>
        <ErrorBoundary name="The transcript">
          {replay ? (
            <Replay sessionId={sessionId} onClose={() => setPane(sessionId, { replay: false, wantsFocus: true })} />
          ) : (
            <Transcript
              sessionId={sessionId}
              empty={<Greeting agent={session.agent} project={session.project} />}
              working={<Working activity={state.activity} />}
              TurnActions={TurnActions}
            />
          )}
        </ErrorBoundary>
      </div>
      {(!replay || state.activity === 'waiting') && (
        <div className={styles.dock}>
          {error && <Banner tone="danger">{error.message}</Banner>}
          <RunningCommands sessionId={sessionId} />
          <PlanBar sessionId={sessionId} />
          <Notices state={state} />
          <HandOffNotice state={state} />
          {state.questions.slice(0, 1).map((question) => (
            <QuestionForm key={question.id} sessionId={sessionId} question={question} />
          ))}
          <ApprovalCards sessionId={sessionId} />
          <Composer state={state} />
        </div>
      )}
      {dropping && (
        <div
          className={styles.dropZone}
          onDragOver={(event) => event.preventDefault()}
          onDragLeave={() => setDropping(false)}
        >
          <Paperclip size={16} /> Drop to attach
        </div>
      )}
    </div>
  )
}

export function SessionPane({ sessionId }: { readonly sessionId: string }): ReactNode {
  const session = useSession(sessionId)
  const side = usePane(sessionId, 'side')
  if (!session) return null
  return (
    <div className={styles.withBar}>
      <TaskBar sessionId={sessionId}>{session.group && <GroupActions group={session.group} />}</TaskBar>
      <div className={styles.pane} data-side={side}>
        <Conversation session={session} />
        {side && <SidePanel sessionId={sessionId} side={side} />}
      </div>
    </div>
  )
}
