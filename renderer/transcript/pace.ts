/** Every second frame at 60 Hz: smooth to the eye, at half the layout and paint. */
const intervalMs = 28

const waiting = new Set<() => void>()
let lastFrame = 0

function onFrame(time: number): void {
  if (time - lastFrame < intervalMs) {
    requestAnimationFrame(onFrame)
    return
  }
  lastFrame = time
  const due = [...waiting]
  waiting.clear()
  for (const publish of due) publish()
}

/** Runs `publish` in a coming frame, the same one for every transcript. A hidden window has no frames, and draws nothing. */
export function pace(publish: () => void): void {
  if (waiting.size === 0) requestAnimationFrame(onFrame)
  waiting.add(publish)
}
