import { Circle, CircleCheck, CircleDot } from 'lucide-react'
import type { ReactNode } from 'react'
import { type PlanEntry, shownPriorities } from '../../../common/transcript/index.ts'
import styles from './PlanList.module.css'

const states = {
  pending: { Icon: Circle, name: 'To do' },
  in_progress: { Icon: CircleDot, name: 'In progress' },
  completed: { Icon: CircleCheck, name: 'Done' },
}

export function PlanList({ entries }: { readonly entries: readonly PlanEntry[] }): ReactNode {
  const priorities = shownPriorities(entries)
  return (
    <ol className={styles.plan} data-field="steps">
      {entries.map(({ content, status, priority }, at) => {
        const { Icon, name } = states[status]
        return (
          <li key={at} data-status={status}>
            <Icon size={14} role="img" aria-label={name} />
            {content}
            {priorities[at] && (
              <span className={styles.priority} data-priority={priority} data-unread>
                {priorities[at]}
              </span>
            )}
          </li>
        )
      })}
    </ol>
  )
}
