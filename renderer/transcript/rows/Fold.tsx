import { ArrowRight, ChevronRight, CornerDownRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { useStore } from 'zustand'
import { cx } from '../../ui/index.ts'
import { useReader } from '../context.ts'
import styles from './Fold.module.css'

interface LineProps {
  readonly icon?: ReactNode
  readonly label: ReactNode
  /** Beside the button, so that its name stays what the line is about. */
  readonly aside?: ReactNode
}

export function FoldLine(props: LineProps & { readonly open: boolean; readonly onToggle: () => void }): ReactNode {
  return (
    <div className={styles.line}>
      <button type="button" className={styles.toggle} aria-expanded={props.open} onClick={props.onToggle}>
        {props.icon && <span className={styles.icon}>{props.icon}</span>}
        <span className="truncate">{props.label}</span>
        <ChevronRight size={13} className={styles.chevron} />
      </button>
      {props.aside}
    </div>
  )
}

/** How a command's output ends. */
export function LastLine({ command, line }: { readonly command?: string; readonly line: string }): ReactNode {
  const Arrow = command ? ArrowRight : CornerDownRight
  return (
    <p className={styles.lastLine}>
      {command && <code className={cx('truncate', styles.command)}>{command}</code>}
      <Arrow size={12} role="img" aria-label="Last line of output" />
      <samp className="truncate">{line}</samp>
    </p>
  )
}

interface FoldProps extends LineProps {
  readonly index: number
  /** It is still growing, so a reader who follows the end goes on following it. */
  readonly live?: boolean
  /** Shown under the line while it is closed. */
  readonly preview?: ReactNode
  readonly children: ReactNode
}

/** An item that is one quiet line until it is opened, by the reader or by a jump to it. */
export function Fold({ index, live, preview, children, ...line }: FoldProps): ReactNode {
  const reader = useReader()
  const open = useStore(reader.marks, ({ opened }) => opened.includes(index))

  function toggle(): void {
    if (!live && !open) reader.viewport.hold()
    reader.setOpened(index, !open)
  }
  return (
    <>
      <FoldLine {...line} open={open} onToggle={toggle} />
      {open ? <div className={styles.body}>{children}</div> : preview}
    </>
  )
}
