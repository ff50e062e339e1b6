const restAfter = 5000

/** Marks the page while the user does nothing. The caret then stops blinking, which is all that an idle window draws. */
export function startResting(): void {
  const page = document.documentElement
  let timer = 0
  function wake(): void {
    page.toggleAttribute('data-resting', false)
    clearTimeout(timer)
    timer = window.setTimeout(() => page.toggleAttribute('data-resting', true), restAfter)
  }
  for (const type of ['keydown', 'input', 'pointerdown', 'pointermove', 'focus']) addEventListener(type, wake, true)
  wake()
}
