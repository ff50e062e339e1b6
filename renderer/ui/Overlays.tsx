import { type ReactNode, useLayoutEffect } from 'react'
import { createPortal } from 'react-dom'
import { Dialogs } from './dialog-stack.tsx'
import { followFocus } from './focus-trail.ts'
import { ContextMenus } from './Menu.tsx'
import { Toasts } from './Toasts.tsx'
import { Tooltips } from './Tooltips.tsx'

/** Everything that floats above the window. Mounted once. */
export function Overlays(): ReactNode {
  useLayoutEffect(followFocus, [])
  return (
    <>
      <Dialogs />
      <ContextMenus />
      <Tooltips />
      {createPortal(<Toasts />, document.body)}
    </>
  )
}
