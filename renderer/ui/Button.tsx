import { Check, Copy, type LucideIcon } from 'lucide-react'
import { type ComponentProps, type ReactNode, useEffect, useState } from 'react'
import styles from './Button.module.css'
import { cx } from './class-names.ts'
import { Spinner } from './indicators.tsx'
import { toastError } from './Toasts.tsx'

interface ButtonProps extends ComponentProps<'button'> {
  readonly variant?: 'primary' | 'secondary' | 'ghost' | 'danger'
  readonly size?: 'small' | 'medium'
  readonly icon?: LucideIcon
  /** Shows a spinner and ignores clicks, but keeps the focus. */
  readonly busy?: boolean
}

export function Button({
  variant = 'secondary',
  size = 'medium',
  icon: Icon,
  busy,
  className,
  children,
  onClick,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={cx(styles.button, styles[variant], styles[size], className)}
      aria-busy={busy}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon size={size === 'small' ? 14 : 15} />}
      {children}
    </button>
  )
}

interface IconButtonProps extends Omit<ButtonProps, 'children'> {
  readonly icon: LucideIcon
  /** The accessible name and the tooltip. */
  readonly label: string
  readonly shortcut?: string
}

export function IconButton({ label, shortcut, className, ...rest }: IconButtonProps): ReactNode {
  return (
    <Button
      variant="ghost"
      className={cx(styles.square, className)}
      aria-label={label}
      data-tooltip={label}
      data-shortcut={shortcut}
      {...rest}
    />
  )
}

interface CopyButtonProps {
  /** A function is called on the click, for text that is costly to make. */
  readonly text: string | (() => string | Promise<string>)
  readonly label?: string
  readonly className?: string
}

export function CopyButton({ text, label = 'Copy', className }: CopyButtonProps): ReactNode {
  const [copied, setCopied] = useState(false)
  useEffect(() => {
    if (!copied) return
    const timer = setTimeout(() => setCopied(false), 1500)
    return () => clearTimeout(timer)
  }, [copied])

  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(typeof text === 'string' ? text : await text())
    setCopied(true)
  }

  return (
    <IconButton
      size="small"
      icon={copied ? Check : Copy}
      label={copied ? 'Copied' : label}
      className={className}
      onClick={() => void copy().catch(toastError)}
    />
  )
}
