import { CircleAlert, Info, type LucideIcon, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import styles from './rows.module.css'

const icons = { neutral: Info, warning: TriangleAlert, danger: CircleAlert }

interface NoteProps {
  readonly tone: keyof typeof icons
  readonly icon?: LucideIcon
  readonly title: ReactNode
  readonly action?: ReactNode
  readonly children?: ReactNode
}

/** Unlike a banner it is no live region, which would speak each time that its row scrolled into view. */
export function Note({ tone, icon: Icon = icons[tone], title, action, children }: NoteProps): ReactNode {
  return (
    <div className={styles.note} data-tone={tone}>
      <Icon size={14} className={styles.noteIcon} />
      <div className={styles.noteText}>
        <div className={styles.noteTitle}>{title}</div>
        {children}
      </div>
      {action}
    </div>
  )
}
