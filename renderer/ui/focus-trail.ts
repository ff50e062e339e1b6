const layerOf = (element: Element): Element | null =>
  element.closest('[data-modal], [role=menu], [role=listbox], [data-base-ui-focus-guard]')

/** Where the focus last was in the page and in each dialog or menu above it, the latest last. */
let trail: HTMLElement[] = []

function note({ target }: FocusEvent): void {
  if (!(target instanceof HTMLElement)) return
  trail = [...trail.filter((other) => other.isConnected && layerOf(other) !== layerOf(target)), target]
}

/** Keeps the trail until the returned function is called. */
export function followFocus(): () => void {
  addEventListener('focusin', note)
  return () => removeEventListener('focusin', note)
}

/**
 * For a dialog that has just gone: the focus goes back to where it was before, however the dialog was opened. If the
 * dialog has moved the focus somewhere else, it stays there.
 */
export function returnFocus(): void {
  queueMicrotask(() => {
    for (const element of trail.toReversed()) {
      if (document.activeElement !== document.body) return
      if (!layerOf(element) || element.closest('[data-modal]')) element.focus({ preventScroll: true })
    }
  })
}
