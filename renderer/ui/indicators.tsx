import type { ComponentProps, ReactNode } from 'react'
import { cx } from './class-names.ts'
import icon from './icon.svg'
import styles from './indicators.module.css'
import { formatShortcut } from './shortcuts.ts'

export type Tone = 'neutral' | 'accent' | 'success' | 'warning' | 'danger'

export function Badge({ tone = 'neutral', className, ...rest }: ComponentProps<'span'> & { tone?: Tone }): ReactNode {
  return <span className={cx(styles.badge, className)} data-tone={tone} {...rest} />
}

/** A plain one is a hint in a button, and stays out of the button's name. A boxed one stands by itself, and is read. */
export function Kbd({ shortcut, boxed }: { readonly shortcut: string; readonly boxed?: boolean }): ReactNode {
  const keys = formatShortcut(shortcut)
  return boxed ? (
    <kbd className={styles.keycap}>{keys}</kbd>
  ) : (
    <kbd className={styles.kbd} data-keys={keys} aria-hidden />
  )
}

/** Mount it only while something is under way: an idle window must not animate. */
export function Spinner({ label, size = 13 }: { readonly label?: string; readonly size?: number }): ReactNode {
  return (
    <span
      className={styles.spinner}
      style={{ width: size, height: size }}
      {...(label ? { role: 'img', 'aria-label': label } : { 'aria-hidden': true })}
    />
  )
}

/** Lines added and removed, as in +4 −1. */
export function DiffStat({ added, removed }: { readonly added: number; readonly removed: number }): ReactNode {
  return (
    <span className={styles.diffStat}>
      {added > 0 && <span className={styles.added}>+{added}</span>}
      {removed > 0 && <span className={styles.removed}>−{removed}</span>}
    </span>
  )
}

export const Logo = ({ size }: { readonly size: number }): ReactNode => (
  <img src={icon} width={size} height={size} alt="" />
)
