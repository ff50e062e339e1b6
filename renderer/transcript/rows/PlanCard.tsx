import { ListChecks } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Plan } from '../../../common/transcript/index.ts'
import { Prose } from './fields.tsx'
import { PathLink } from './PathLink.tsx'
import { PlanList } from './PlanList.tsx'
import styles from './rows.module.css'

export function PlanCard({ plan: { entries = [], markdown, path, removed } }: { readonly plan: Plan }): ReactNode {
  const done = entries.filter(({ status }) => status === 'completed').length
  return (
    <div className={styles.plan}>
      <p className={styles.caption}>
        <ListChecks size={14} />
        {removed ? 'The agent dropped its plan' : 'Plan'}
        {!removed && path && <PathLink path={path} field="plan-path" />}
        {!removed && entries.length > 0 && <span className={styles.atEnd}>{`${done} of ${entries.length} done`}</span>}
      </p>
      {!removed && entries.length > 0 && <PlanList entries={entries} />}
      {!removed && markdown && <Prose field="plan" text={markdown} />}
    </div>
  )
}
