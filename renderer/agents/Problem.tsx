import type { ReactNode } from 'react'
import { Banner } from '../ui/index.ts'
import styles from './agents.module.css'

interface ProblemProps {
  readonly message: string
  /** What the program itself printed. */
  readonly detail?: string
  readonly tone?: 'danger' | 'warning'
}

export function Problem({ message, detail, tone = 'danger' }: ProblemProps): ReactNode {
  return (
    <Banner tone={tone}>
      {message}
      {detail && (
        <pre className={styles.output} tabIndex={0}>
          {detail}
        </pre>
      )}
    </Banner>
  )
}
