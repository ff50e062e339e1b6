import { type RefObject, useEffect } from 'react'
import { setPane, usePane } from '../app/index.ts'

/**
 * Focuses the message box when the pane is asked to. It waits for the frame, which lays the pane out anyway, and by
 * which time a dialog that has just closed has handed the focus back to whatever opened it.
 */
export function useRequestedFocus(sessionId: string, input: RefObject<HTMLElement | null>): void {
  const wanted = usePane(sessionId, 'wantsFocus')
  useEffect(() => {
    if (!wanted) return
    const before = document.activeElement
    const frame = requestAnimationFrame(() => {
      const active = document.activeElement
      const movedOn = active !== before && input.current?.closest('[role=tabpanel]')?.contains(active)
      if (!movedOn && !document.querySelector('[data-modal]')) input.current?.focus({ preventScroll: true })
      setPane(sessionId, { wantsFocus: false })
    })
    return () => cancelAnimationFrame(frame)
  }, [sessionId, input, wanted])
}
