import { memo, type ReactNode } from 'react'
import type { Timeline, TimelineMark } from '../../common/history.ts'
import styles from './Replay.module.css'

const SLOTS = 240
/** Where marks crowd into one slot, the last of these is drawn. */
const RANK: readonly TimelineMark['kind'][] = ['tool', 'prompt', 'approval', 'error']

export const MARK_NAMES: Record<TimelineMark['kind'], string> = {
  prompt: 'Prompt',
  tool: 'Tool call',
  approval: 'Approval',
  error: 'Error',
}

interface MarksProps {
  readonly timeline: Timeline
  readonly onSeek: (seq: number) => void
}

/** For the pointer only: on the slider, Page Up and Page Down reach the same places. */
export const Marks = memo(function Marks({ timeline: { marks, seq: end }, onSeek }: MarksProps): ReactNode {
  const slots = new Map<number, TimelineMark>()
  for (const mark of marks) {
    const slot = Math.round((mark.seq / end) * SLOTS)
    const taken = slots.get(slot)
    if (!taken || RANK.indexOf(mark.kind) > RANK.indexOf(taken.kind)) slots.set(slot, mark)
  }
  return (
    <div className={styles.marks} aria-hidden>
      {[...slots].map(([slot, { kind, seq, label }]) => (
        <span
          key={slot}
          className={styles.mark}
          style={{ left: `${(seq / end) * 100}%` }}
          data-mark={kind}
          data-tooltip={`${MARK_NAMES[kind]}: ${label}`}
          onClick={() => onSeek(seq)}
        />
      ))}
    </div>
  )
})
