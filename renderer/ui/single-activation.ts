const CONTROLS = 'button, a[href], [role^="menuitem"], [role="option"]'
/** Controls that people press again and again on purpose. */
const REPEATING = '[data-repeats], [aria-expanded], [aria-pressed], [role="switch"]'

function ignore(event: Event): void {
  const control = event.target instanceof Element && event.target.closest(CONTROLS)
  if (!control || control.matches(REPEATING)) return
  event.preventDefault()
  event.stopImmediatePropagation()
}

/**
 * Makes a double click, or an Enter that is held down, act once. The second click is dropped wherever it lands, so it
 * cannot press what has taken the first button's place either, such as Stop after Send, or the next card's Allow.
 */
export function activateOnce(): void {
  addEventListener('click', (event) => event.detail > 1 && ignore(event), { capture: true })
  addEventListener('keydown', (event) => event.repeat && event.key === 'Enter' && ignore(event), { capture: true })
}
