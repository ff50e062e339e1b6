const restAfter = 5000

/** Marks the page while the user does nothing. The caret then stops blinking, which is all that an idle window draws. */
export function startResting(): void {
  const page = document.documentElement
  let activeAt = 0
  let awake = false

  // Events come by the hundred, so each only notes the time.
  function wake(): void {
    activeAt = performance.now()
    if (!awake) update()
  }
  function update(): void {
    const leftMs = activeAt + restAfter - performance.now()
    awake = leftMs > 0
    page.toggleAttribute('data-resting', !awake)
    if (awake) setTimeout(update, leftMs)
  }
  for (const type of ['keydown', 'input', 'pointerdown', 'pointermove', 'focus']) addEventListener(type, wake, true)
  wake()
}
