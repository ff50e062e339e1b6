import { CircleStop } from 'lucide-react'
import type { ReactNode } from 'react'
import { useAgentName } from '../../agents/index.ts'
import { isBusy, openSession, sessionTitle, useTask } from '../../app/index.ts'
import { call } from '../../connection/index.ts'
// Not through its index, which leads back to the transcript.
import { CheckResult, StatusLabel } from '../../tasks/marks.tsx'
import { AgentMark, attempt, DiffStat, formatCost, IconButton } from '../../ui/index.ts'
import styles from './TaskCard.module.css'

/** A task that the agent started, as it is now. The transcript holds only its session's id. */
export function TaskCard({ sessionId }: { readonly sessionId: string }): ReactNode {
  const task = useTask(sessionId)
  const agentName = useAgentName(task?.agent ?? '')
  if (!task) return <div className={styles.card}>The agent started a task, which is not on this computer.</div>
  const { agent, added, removed, check, cost } = task
  const title = sessionTitle(task)
  return (
    <div role="group" aria-label={`Task: ${title}`} className={styles.card}>
      <AgentMark agent={agent} size={20} />
      <div className={styles.about}>
        <button type="button" className={styles.title} onClick={() => openSession(task.sessionId)}>
          {title}
        </button>
        <div className={styles.facts}>
          <StatusLabel task={task} />
          <span className="truncate">{[agentName, cost && formatCost(cost)].filter(Boolean).join(' · ')}</span>
        </div>
      </div>
      {added + removed > 0 && <DiffStat added={added} removed={removed} />}
      {check && <CheckResult check={check} named />}
      {isBusy(task) && (
        <IconButton
          size="small"
          icon={CircleStop}
          label="End this task’s turn"
          onClick={() => attempt(() => call('sessions.stop', { sessionId: task.sessionId }))}
        />
      )}
    </div>
  )
}
