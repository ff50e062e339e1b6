import type { ReactNode } from 'react'
import type { WeftError } from '../../common/errors.ts'
import { Spinner } from '../ui/index.ts'
import styles from './agents.module.css'
import { Problem } from './Problem.tsx'

interface WaitingProps {
  readonly error?: WeftError
  /** The page on which the user logs in. */
  readonly address?: string
  readonly children: ReactNode
}

/** What a login waits for, or why it failed. */
export function Waiting({ error, address, children }: WaitingProps): ReactNode {
  if (error) return <Problem message={error.message} detail={error.detail} />
  return (
    <p className={styles.waiting} role="status">
      <Spinner />
      {children}
      {address && (
        <a href={address} target="_blank" rel="noreferrer">
          Open {new URL(address).host}
        </a>
      )}
    </p>
  )
}
