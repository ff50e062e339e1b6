import { useCallback, useEffect, useRef, useState } from 'react'
import type { Timeline } from '../../common/history.ts'
import { dueOf, seqDueBy } from '../../common/replay.ts'

/** A window that was hidden draws no frames, and must not jump ahead when it returns. */
const LONGEST_FRAME_MS = 100

export interface Player {
  readonly seq: number
  readonly playing: boolean
  readonly speed: number
  readonly setSpeed: (speed: number) => void
  readonly toggle: () => void
  /** Pauses there. */
  readonly seek: (seq: number) => void
}

export function usePlayer({ clock, seq: end }: Timeline): Player {
  // Undefined means the end, which moves on while a turn runs.
  const [place, setPlace] = useState<number>()
  const seq = place ?? end
  const [playing, setPlaying] = useState(false)
  const [speed, setSpeed] = useState(1)
  const due = useRef(0)

  useEffect(() => {
    if (!playing) return undefined
    let before = performance.now()
    let frame = requestAnimationFrame(function advance() {
      const now = performance.now()
      due.current += Math.min(now - before, LONGEST_FRAME_MS) * speed
      before = now
      const reached = seqDueBy(clock, due.current)
      setPlace((shown = end) => (reached < end ? Math.max(shown, reached) : undefined))
      if (reached >= end) setPlaying(false)
      else frame = requestAnimationFrame(advance)
    })
    return () => cancelAnimationFrame(frame)
  }, [playing, speed, clock, end])

  const seek = useCallback(
    (to: number) => {
      setPlaying(false)
      setPlace(to < end ? to : undefined)
    },
    [end],
  )

  return {
    seq,
    playing,
    speed,
    setSpeed,
    toggle() {
      const from = playing || seq < end ? seq : 0
      due.current = dueOf(clock, from)
      setPlace(from)
      setPlaying(!playing)
    },
    seek,
  }
}
