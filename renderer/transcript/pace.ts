import { flushSync } from 'react-dom'

/** About every second frame at 60 Hz, and under main's own pace, so that a single stream never waits here. */
const intervalMs = 27
/** Several streams on screen are drawn less often. */
const perOtherStreamMs = 8
/** How long several streams wait for the next key of someone who is typing. */
const typingPauseMs = 150

/** Each change that is to be drawn, with what to do once it is. */
const waiting = new Map<() => void, () => void>()
let drawnAt = 0
let restMs = 0
let timer: number | undefined

const intervalFor = (streams: number): number => intervalMs + perOtherStreamMs * (streams - 1)

function draw(restAfterMs = intervalFor(waiting.size)): void {
  const due = new Map(waiting)
  drawnAt = performance.now()
  restMs = restAfterMs
  waiting.clear()
  flushSync(() => due.forEach((_, publish) => publish()))
  for (const afterwards of due.values()) afterwards()
}

function drawIn(delayMs: number, restAfterMs?: number): void {
  clearTimeout(timer)
  timer = setTimeout(() => draw(restAfterMs), delayMs)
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
  if (document.hidden) requestAnimationFrame(() => draw())
  else drawIn(drawnAt + restMs - performance.now())
}

/**
 * Drawing several streams takes longer than a frame, and a key that comes meanwhile has to wait. So they are drawn
 * just after a key has been painted, when the next key is furthest off.
 */
function drawAfterKey(): void {
  if (waiting.size < 2 || performance.now() < drawnAt + intervalFor(waiting.size)) return
  clearTimeout(timer)
  requestAnimationFrame(() => drawIn(0, typingPauseMs))
}
addEventListener('input', drawAfterKey)
