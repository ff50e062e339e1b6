import { ArrowRightLeft } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { SessionState } from '../../common/sessions.ts'
import { Banner, Button, TextArea } from '../ui/index.ts'

/** Says that the next prompt will carry more than the user types, and shows what. */
export function HandOffNotice({ state: { notes, activity } }: { readonly state: SessionState }): ReactNode {
  const [open, setOpen] = useState(false)
  if (!notes || activity !== 'idle') return null
  return (
    <Banner
      icon={ArrowRightLeft}
      actions={
        <Button size="small" variant="ghost" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? 'Hide' : 'Show'}
        </Button>
      }
    >
      Your next prompt also tells the agent what happened before.
      {open && (
        <TextArea hideLabel readOnly label="What the agent will be told" rows={8} value={notes} onChange={() => {}} />
      )}
    </Banner>
  )
}
