import { type FocusEvent, useLayoutEffect, useRef } from 'react'

/** A row that moves to another section is made anew. This hands it the focus that it had. Gives the list's `onFocus`. */
export function useRowFocus(): (event: FocusEvent) => void {
  const last = useRef<{ element: Element; list: Element; taskId?: string }>(undefined)
  useLayoutEffect(() => {
    const { element, list, taskId } = last.current ?? {}
    if (!list || element?.isConnected || document.activeElement !== document.body) return
    last.current = undefined
    const row = list.querySelector<HTMLElement>(`[data-task="${taskId}"] a`)
    ;(row ?? list.closest<HTMLElement>('[tabindex]'))?.focus({ preventScroll: true })
  })
  return ({ target, currentTarget }) => {
    if (!currentTarget.contains(target)) return
    last.current = {
      element: target,
      list: currentTarget,
      taskId: target.closest<HTMLElement>('[data-task]')?.dataset.task,
    }
  }
}
