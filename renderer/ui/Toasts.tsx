import { CircleAlert, CircleCheck, X } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { create } from 'zustand'
import { messageOf } from '../../common/errors.ts'
import styles from './Toasts.module.css'

interface ToastOptions {
  readonly tone?: 'success' | 'warning' | 'danger'
  readonly action?: { readonly label: string; readonly run: () => unknown }
}

interface Toast extends ToastOptions {
  readonly message: string
}

const useToasts = create<{ toasts: readonly Toast[] }>(() => ({ toasts: [] }))

export function dismissToast(message: string): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((other) => other.message !== message) }))
}

export function toast(message: string, options?: ToastOptions): void {
  dismissToast(message)
  useToasts.setState(({ toasts }) => {
    // Good news makes room before a failure does.
    const dropped = toasts.length < 3 ? undefined : (toasts.find(({ tone }) => tone !== 'danger') ?? toasts[0])
    return { toasts: [...toasts.filter((other) => other !== dropped), { message, ...options }] }
  })
}

export function toastError(error: unknown): void {
  toast(messageOf(error), { tone: 'danger' })
}

/** Runs an action that nobody waits for, and shows its failure as a toast. */
export function attempt(action: () => unknown): void {
  new Promise((resolve) => resolve(action())).catch(toastError)
}

function ToastView({ shown }: { readonly shown: Toast }): ReactNode {
  const { message, tone = 'success', action } = shown
  const [held, setHeld] = useState(false)
  useEffect(() => {
    if (held) return
    const timer = setTimeout(
      () => dismissToast(shown.message),
      (shown.tone ?? 'success') === 'success' && !shown.action ? 4000 : 12_000,
    )
    return () => clearTimeout(timer)
  }, [held, shown])

  const Icon = tone === 'success' ? CircleCheck : CircleAlert
  return (
    <div
      className={styles.toast}
      data-tone={tone}
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
      onFocus={() => setHeld(true)}
      onBlur={() => setHeld(false)}
    >
      <Icon size={15} className={styles.icon} />
      <p className={styles.message}>{message}</p>
      {action && (
        <button
          className={styles.action}
          onClick={() => {
            dismissToast(message)
            attempt(action.run)
          }}
        >
          {action.label}
        </button>
      )}
      <button className={styles.dismiss} aria-label="Dismiss" onClick={() => dismissToast(message)}>
        <X size={14} />
      </button>
    </div>
  )
}

export function Toasts(): ReactNode {
  const toasts = useToasts((state) => state.toasts)
  return (
    <section className={styles.toasts} aria-label="Notifications" aria-live="polite">
      {toasts.map((shown) => (
        <ToastView key={shown.message} shown={shown} />
      ))}
    </section>
  )
}
