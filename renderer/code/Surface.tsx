import type { ReactNode } from 'react'
import { cx } from '../ui/index.ts'
import styles from './code.module.css'

interface SurfaceProps {
  /** Names the area for someone who scrolls it by keyboard. */
  readonly label: string
  /** Past this height, in pixels, the content scrolls inside. */
  readonly maxHeight?: number
  /** Starts at the end, and stays there while the content grows. */
  readonly fromEnd?: boolean
  readonly className?: string
  readonly children: ReactNode
}

/** The box that holds code, a diff or output. */
export function Surface({ label, maxHeight, fromEnd, className, children }: SurfaceProps): ReactNode {
  if (maxHeight === undefined) return <div className={cx(styles.surface, className)}>{children}</div>
  return (
    <div
      role="group"
      aria-label={label}
      tabIndex={0}
      className={cx(styles.surface, styles.scrolls, fromEnd && styles.fromEnd, className)}
      style={{ maxHeight }}
    >
      <div>{children}</div>
    </div>
  )
}
