import { Pause, Play, StepBack, StepForward, X } from 'lucide-react'
import { type CSSProperties, type KeyboardEvent, type ReactNode, useCallback, useEffect, useMemo, useRef } from 'react'
import type { Timeline } from '../../common/history.ts'
import { timeOf } from '../../common/replay.ts'
import { cx, formatDateTime, IconButton, Select } from '../ui/index.ts'
import { MARK_NAMES, Marks } from './Marks.tsx'
import styles from './Replay.module.css'
import type { Player } from './use-player.ts'

const SPEEDS = [1, 2, 4, 8, 16].map((speed) => ({ value: String(speed), label: `${speed}x` }))
const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' })

interface ControlsProps {
  readonly timeline: Timeline
  readonly player: Player
  readonly onClose: () => void
}

export function Controls({ timeline, player, onClose }: ControlsProps): ReactNode {
  const { marks, steps, clock, seq: end } = timeline
  const { seq, playing, speed, seek, toggle } = player
  const markSeqs = useMemo(() => marks.map((mark) => mark.seq), [marks])
  const back = (stops: readonly number[]): void => seek(stops.findLast((stop) => stop < seq) ?? 0)
  const forward = (stops: readonly number[]): void => seek(stops.find((stop) => stop > seq) ?? end)
  const mark = marks.findLast((candidate) => candidate.seq <= seq)
  const caption = seq === end ? 'End' : mark ? `${MARK_NAMES[mark.kind]}: ${mark.label}` : 'Start'
  const at = timeOf(clock, seq)

  const slider = useRef<HTMLInputElement>(null)
  useEffect(() => slider.current?.focus(), [])

  // The keys belong to the slider, so it takes the focus back from a mark.
  const seekToMark = useCallback(
    (to: number) => {
      seek(to)
      slider.current?.focus()
    },
    [seek],
  )

  function onKeyDown(event: KeyboardEvent): void {
    // Shift leaves the arrows to the slider itself, which moves by one entry.
    if (event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return
    if (event.key === ' ') toggle()
    else if (event.key === 'ArrowLeft') back(steps)
    else if (event.key === 'ArrowRight') forward(steps)
    else if (event.key === 'PageUp') back(markSeqs)
    else if (event.key === 'PageDown') forward(markSeqs)
    else return
    event.preventDefault()
  }

  return (
    <div className={styles.controls}>
      <div className={styles.track} style={{ '--played': `${(seq / end) * 100}%` } as CSSProperties}>
        <Marks timeline={timeline} onSeek={seekToMark} />
        <input
          ref={slider}
          type="range"
          aria-label="Timeline"
          aria-valuetext={`${timeOfDay.format(at)}, ${caption}`}
          min={0}
          max={end}
          value={seq}
          onChange={(event) => seek(event.target.valueAsNumber)}
          onKeyDown={onKeyDown}
        />
      </div>
      <div className={styles.buttons}>
        <IconButton icon={StepBack} label="Step back" data-repeats shortcut="ArrowLeft" onClick={() => back(steps)} />
        <IconButton
          icon={playing ? Pause : Play}
          variant="primary"
          label={playing ? 'Pause' : 'Play'}
          shortcut="Space"
          onClick={toggle}
        />
        <IconButton
          icon={StepForward}
          label="Step forward"
          data-repeats
          shortcut="ArrowRight"
          onClick={() => forward(steps)}
        />
        <Select
          compact
          label="Speed"
          value={String(speed)}
          options={SPEEDS}
          onChange={(value) => player.setSpeed(Number(value))}
        />
        <span className={styles.time} data-tooltip={formatDateTime(at)}>
          {timeOfDay.format(at)}
        </span>
        <span className={cx('truncate', styles.caption)}>{caption}</span>
        <span className={styles.legend} aria-hidden>
          {Object.entries(MARK_NAMES).map(([kind, name]) => (
            <span key={kind} data-mark={kind}>
              {name}
            </span>
          ))}
        </span>
        <IconButton icon={X} label="Close replay" shortcut="Escape" onClick={onClose} />
      </div>
    </div>
  )
}
