import { flushSync } from 'react-dom'

/** About every second frame at 60 Hz, and under main's own pace, so that a single stream never waits here. */
const intervalMs = 27
/** Several streams on screen are drawn less often, which leaves time for typing. */
const perOtherStreamMs = 8

/** Each change that is to be drawn, with what to do once it is. */
const waiting = new Map<() => void, () => void>()
let restUntil = 0

function draw(): void {
  const due = new Map(waiting)
  restUntil = performance.now() + intervalMs + perOtherStreamMs * (due.size - 1)
  waiting.clear()
  flushSync(() => due.forEach((_, publish) => publish()))
  for (const afterwards of due.values()) afterwards()
}

/**
 * Draws a change soon, together with those of every other transcript. It does so between frames, since scrolling to
 * the new text from inside a frame takes a second frame for the scroll event.
 */
export function pace(publish: () => void, afterwards: () => void): void {
  const first = waiting.size === 0
  waiting.set(publish, afterwards)
  if (!first) return
  // A hidden window has no frames, and so draws nothing.
  if (document.hidden) requestAnimationFrame(draw)
  else setTimeout(draw, restUntil - performance.now())
}
