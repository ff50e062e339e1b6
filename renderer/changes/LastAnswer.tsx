import type { ReactNode } from 'react'
import type { Task } from '../../common/tasks.ts'
import { opensTurn } from '../../common/transcript/index.ts'
import { useCall } from '../connection/index.ts'
import { Markdown } from '../markdown/index.ts'
import { AgentMark } from '../ui/index.ts'
import styles from './review.module.css'

const ITEMS_SEARCHED = 8

/** What the agent said of its work, for a review that hides the conversation. */
export function LastAnswer({ task: { sessionId, agent } }: { readonly task: Task }): ReactNode {
  const items = useCall('journal.page', { sessionId, count: ITEMS_SEARCHED }).value?.items
  const last = items?.findLast((item) => opensTurn(item) || (item.type === 'text' && item.text.trim()))
  if (last?.type !== 'text') return null
  return (
    <div className={styles.answer} role="group" aria-label="The agent’s last answer" tabIndex={0}>
      <AgentMark agent={agent} size={18} />
      <div>
        <Markdown text={last.text} />
      </div>
    </div>
  )
}
