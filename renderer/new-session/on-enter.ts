import type { KeyboardEvent } from 'react'
import { isComposing } from '../ui/index.ts'

/** As in the message box, Enter submits and Shift+Enter makes a new line. */
export const onEnter =
  (submit: () => void) =>
  (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.shiftKey || event.altKey || isComposing(event.nativeEvent)) return
    event.preventDefault()
    if (!event.repeat) submit()
  }
