import type { KeyboardEvent } from 'react'

/** Up and Down move the focus among the elements marked `data-stop` inside the element that has this handler. */
export function moveAmongStops(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
  if (!step || event.nativeEvent.isComposing || !(event.target instanceof HTMLElement)) return
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>('[data-stop]')]
  const current = stops.indexOf(event.target)
  if (current < 0) return
  event.preventDefault()
  stops[current + step]?.focus()
}
