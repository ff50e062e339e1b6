import { ChevronRight, ListChecks } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { PlanList, usePlan } from '../transcript/index.ts'
import styles from './SessionPane.module.css'

/** The step that the agent is on, which opens into the whole plan. A finished plan stays in the transcript only. */
export function PlanBar({ sessionId }: { readonly sessionId: string }): ReactNode {
  const plan = usePlan(sessionId)?.entries ?? []
  const [open, setOpen] = useState(false)
  const left = plan.filter(({ status }) => status !== 'completed')
  const step = left.find(({ status }) => status === 'in_progress') ?? left[0]
  if (!step) return null
  return (
    <div className={styles.plan} role="group" aria-label="Current plan">
      <button aria-expanded={open} onClick={() => setOpen(!open)}>
        <ListChecks size={14} />
        <span className="truncate">{open ? 'Plan' : step.content}</span>
        <span className={styles.progress}>
          {plan.length - left.length} of {plan.length}
        </span>
        <ChevronRight size={13} />
      </button>
      {open && (
        <div className={styles.steps} tabIndex={0}>
          <PlanList entries={plan} />
        </div>
      )}
    </div>
  )
}
