import type { ReactNode } from 'react'
import type { SessionControls } from '../../common/transcript/index.ts'
import { useTaskStore } from '../app/index.ts'
import { formatCost, formatTokens } from '../ui/index.ts'
import styles from './Composer.module.css'

/** How full the context window is, and what the session has cost, with the tasks that it started. */
export function ContextMeter({
  sessionId,
  context,
}: { readonly sessionId: string } & Pick<SessionControls, 'context'>): ReactNode {
  const withTasks = useTaskStore(({ byId, list }) => {
    const task = byId.get(sessionId)
    return task && list.some(({ parent }) => parent === task.id) ? task.cost : undefined
  })
  if (!context) return null
  const { used, size } = context
  const cost = withTasks ?? context.cost
  const percent = size > 0 ? Math.min(100, Math.round((100 * used) / size)) : undefined
  const tokens = `${formatTokens(used)}${size > 0 ? ` of ${formatTokens(size)}` : ''} tokens in context`
  const label = cost ? `${tokens}, ${formatCost(cost)} so far${withTasks ? ' with its tasks' : ''}` : tokens
  return (
    <span
      role="img"
      aria-label={label}
      data-tooltip={label}
      className={styles.meter}
      data-tone={(percent ?? 0) >= 85 ? 'warning' : 'neutral'}
    >
      {percent !== undefined && (
        <svg width={14} height={14} viewBox="0 0 14 14">
          <circle cx={7} cy={7} r={5.5} stroke="var(--border-strong)" />
          <circle cx={7} cy={7} r={5.5} stroke="currentColor" pathLength={100} strokeDasharray={`${percent} 100`} />
        </svg>
      )}
      <span className={styles.meterText}>
        {percent === undefined ? formatTokens(used) : `${percent}%`}
        {cost && ` · ${formatCost(cost)}`}
      </span>
    </span>
  )
}
