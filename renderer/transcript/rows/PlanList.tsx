import { Circle, CircleCheck, CircleDot } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PlanEntry } from '../../../common/transcript/index.ts'
import styles from './PlanList.module.css'

const states = {
  pending: { Icon: Circle, name: 'To do' },
  in_progress: { Icon: CircleDot, name: 'In progress' },
  completed: { Icon: CircleCheck, name: 'Done' },
}

export function PlanList({ entries }: { readonly entries: readonly PlanEntry[] }): ReactNode {
  return (
    <ol className={styles.plan}>
      {entries.map(({ content, status }, at) => {
        const { Icon, name } = states[status]
        return (
          <li key={at} data-status={status}>
            <Icon size={14} role="img" aria-label={name} />
            {content}
          </li>
        )
      })}
    </ol>
  )
}
