import type { KeyboardEvent, PointerEvent, ReactNode } from 'react'
import styles from './Splitter.module.css'

interface SplitterProps {
  readonly label: string
  /** The edge of its positioned parent that it sits on. */
  readonly edge: 'left' | 'right'
  readonly width: number
  readonly min: number
  readonly max: number
  readonly onChange: (width: number) => void
}

/** Changes the width of its parent, by dragging or with the arrow keys. */
export function Splitter({ label, edge, width, min, max, onChange }: SplitterProps): ReactNode {
  const resize = (next: number): void => onChange(Math.round(Math.max(min, Math.min(max, next))))

  function drag({ currentTarget, pointerId, clientX }: PointerEvent): void {
    const box = currentTarget.hasPointerCapture(pointerId) && currentTarget.parentElement?.getBoundingClientRect()
    if (box) resize(edge === 'right' ? clientX - box.left : box.right - clientX)
  }

  function step({ key }: KeyboardEvent): void {
    const move = { ArrowLeft: -20, ArrowRight: 20 }[key]
    if (move) resize(edge === 'right' ? width + move : width - move)
  }

  return (
    <div
      role="separator"
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={min}
      aria-valuemax={max}
      tabIndex={0}
      className={styles.splitter}
      style={{ [edge]: -3 }}
      onPointerDown={(event) => {
        event.preventDefault()
        event.currentTarget.setPointerCapture(event.pointerId)
      }}
      onPointerMove={drag}
      onKeyDown={step}
    />
  )
}
