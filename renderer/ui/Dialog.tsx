import { Dialog as Base } from '@base-ui/react/dialog'
import { X } from 'lucide-react'
import { type ReactNode, type RefObject, useEffect, useRef, useState } from 'react'
import { Button, IconButton } from './Button.tsx'
import { cx } from './class-names.ts'
import { returnFocus } from './focus-trail.ts'
import styles from './Dialog.module.css'

interface ModalProps {
  readonly onClose: () => void
  readonly size?: 'small' | 'medium' | 'large'
  readonly role?: 'alertdialog'
  readonly label?: string
  readonly initialFocus?: () => HTMLElement | null | undefined
  /** A click outside does not close it. */
  readonly holdsInput?: boolean
  readonly children: ReactNode
}

/** A bare modal panel, open for as long as it is mounted. */
export function Modal({
  onClose,
  size = 'medium',
  role,
  label,
  initialFocus,
  holdsInput,
  children,
}: ModalProps): ReactNode {
  useEffect(() => returnFocus, [])
  return (
    <Base.Root open disablePointerDismissal={holdsInput} onOpenChange={(open) => open || onClose()}>
      <Base.Portal>
        <Base.Backdrop className={styles.backdrop} forceRender />
        <Base.Popup
          className={cx(styles.popup, styles[size])}
          role={role ?? 'dialog'}
          aria-label={label}
          data-modal
          finalFocus={false}
          initialFocus={() => initialFocus?.() ?? true}
        >
          {children}
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  )
}

interface DialogProps extends Pick<ModalProps, 'onClose' | 'size' | 'role'> {
  readonly title: string
  readonly description?: ReactNode
  /** Buttons, the main one last. */
  readonly footer?: ReactNode
  /** Ends the footer with Cancel and a button that submits. */
  readonly action?: { readonly label: string; readonly busy?: boolean; readonly disabled?: boolean }
  /** Called for Enter in a field and for a button of type `submit`. */
  readonly onSubmit?: () => void
  /** The first field by default, or else the last button. */
  readonly initialFocus?: RefObject<HTMLElement | null>
  readonly children?: ReactNode
}

const fields = 'input:enabled:not([aria-hidden], [type=radio]:not(:checked)), textarea:enabled, [role=combobox]'

export function Dialog(props: DialogProps): ReactNode {
  const { title, description, footer, action, onSubmit, initialFocus, children, ...modal } = props
  const form = useRef<HTMLFormElement>(null)
  const [filled, setFilled] = useState(false)
  const firstControl = (): HTMLElement | null | undefined =>
    initialFocus?.current ??
    form.current?.querySelector<HTMLElement>(fields) ??
    form.current?.querySelector<HTMLElement>(`.${styles.footer} > button:enabled:last-child`)

  return (
    <Modal {...modal} initialFocus={firstControl} holdsInput={filled}>
      <form
        ref={form}
        className={styles.form}
        onInput={() => setFilled(true)}
        onSubmit={(event) => {
          event.preventDefault()
          // React bubbles through portals, and would submit the dialog beneath this one too.
          event.stopPropagation()
          onSubmit?.()
        }}
      >
        <div className={styles.header}>
          <Base.Title className={styles.title}>{title}</Base.Title>
          {description && (
            <Base.Description render={<div />} className={styles.description}>
              {description}
            </Base.Description>
          )}
        </div>
        {children && <div className={styles.body}>{children}</div>}
        {(footer || action) && (
          <div className={styles.footer}>
            {footer}
            {action && <Button onClick={modal.onClose}>Cancel</Button>}
            {action && (
              <Button variant="primary" type="submit" busy={action.busy} disabled={action.disabled}>
                {action.label}
              </Button>
            )}
          </div>
        )}
        <IconButton className={styles.close} size="small" icon={X} label="Close" onClick={modal.onClose} />
      </form>
    </Modal>
  )
}
