import { ArrowDownToLine, ArrowUpToLine, UnfoldVertical } from 'lucide-react'
import type { ReactNode } from 'react'
import type { LineRange } from '../code/index.ts'
import { plural } from '../ui/index.ts'
import styles from './review.module.css'

const STEP = 20

interface HiddenLinesProps {
  /** The last is Infinity while the length of the file is unknown. */
  readonly lines: LineRange
  readonly atEnd?: boolean
  readonly onShow: (lines: LineRange) => void
}

/** Stands for the unchanged lines that a diff leaves out, and shows some or all of them. */
export function HiddenLines({ lines: [first, last], atEnd, onShow }: HiddenLinesProps): ReactNode {
  const count = last - first + 1
  if (count <= 0) return null
  return (
    <div className={styles.hidden}>
      {count > STEP && first > 1 && (
        <button
          type="button"
          aria-label={`Show ${STEP} lines from line ${first}`}
          onClick={() => onShow([first, first + STEP - 1])}
        >
          <ArrowDownToLine size={12} /> {STEP}
        </button>
      )}
      {count > STEP && !atEnd && (
        <button
          type="button"
          aria-label={`Show ${STEP} lines up to line ${last}`}
          onClick={() => onShow([last - STEP + 1, last])}
        >
          <ArrowUpToLine size={12} /> {STEP}
        </button>
      )}
      <button type="button" onClick={() => onShow([first, last])}>
        <UnfoldVertical size={12} /> Show {atEnd ? 'the rest' : plural(count, 'unchanged line')}
      </button>
    </div>
  )
}
