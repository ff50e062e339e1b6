import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from 'lucide-react'
import { type ComponentProps, type ReactNode, useId } from 'react'
import { cx } from './class-names.ts'
import type { Tone } from './indicators.tsx'
import styles from './layout.module.css'

interface Titled {
  readonly title: ReactNode
  readonly description?: ReactNode
  readonly actions?: ReactNode
  readonly children?: ReactNode
}

interface PageProps extends Titled {
  /** Uses the pane's whole width instead of a reading column. */
  readonly wide?: boolean
  /** The page does not scroll: its content gets the remaining height, for a list that scrolls itself. */
  readonly fill?: boolean
}

interface HeadingProps extends Pick<Titled, 'title' | 'description' | 'actions'> {
  readonly icon?: ReactNode
}

function Heading({ icon, title, description, actions }: HeadingProps): ReactNode {
  return (
    <div className={styles.heading}>
      {icon}
      <div className={styles.titles}>
        {title}
        {description && <div className={styles.description}>{description}</div>}
      </div>
      {actions && <div className={styles.actions}>{actions}</div>}
    </div>
  )
}

/** A whole screen: a view, or a page of the settings. */
export function Page({ title, wide, fill, children, ...heading }: PageProps): ReactNode {
  return (
    <div className={cx(styles.page, fill && styles.fill)}>
      <div className={cx(styles.column, wide && styles.wide)}>
        <Heading title={<h2 className={styles.pageTitle}>{title}</h2>} {...heading} />
        {children}
      </div>
    </div>
  )
}

export function Section({ title, children, ...heading }: Titled): ReactNode {
  const id = useId()
  return (
    <div role="group" aria-labelledby={id} className={styles.section}>
      <Heading
        title={
          <h3 id={id} className={styles.sectionTitle}>
            {title}
          </h3>
        }
        {...heading}
      />
      {children}
    </div>
  )
}

/** A bordered box with a line between its children, which are usually rows. */
export function Card({ className, ...rest }: ComponentProps<'div'>): ReactNode {
  return <div className={cx(styles.card, className)} {...rest} />
}

/** One setting or one thing in a card: what it is on the left, its controls on the right, and any children below. */
export function Row({ title, children, ...heading }: Titled & HeadingProps): ReactNode {
  return (
    <div className={styles.row}>
      <Heading title={<div className={styles.rowTitle}>{title}</div>} {...heading} />
      {children}
    </div>
  )
}

/** Says why there is nothing here, and what to do next. */
export function EmptyState({ icon: Icon, title, description, actions }: Titled & { icon?: LucideIcon }): ReactNode {
  return (
    <div className={styles.empty}>
      {Icon && (
        <div className={styles.emptyIcon}>
          <Icon size={18} />
        </div>
      )}
      <p className={styles.sectionTitle}>{title}</p>
      {description && <div className={styles.description}>{description}</div>}
      {actions && <div className={styles.actions}>{actions}</div>}
    </div>
  )
}

const toneIcons = { neutral: Info, accent: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert }

interface BannerProps extends Partial<Omit<Titled, 'description'>> {
  readonly tone?: Tone
  readonly icon?: LucideIcon
  readonly className?: string
}

/** A dialog's body may be scrolled away from the place where its error appears. */
function revealInDialog(banner: HTMLElement | null): void {
  if (banner?.closest('[data-modal]')) banner.scrollIntoView({ block: 'nearest' })
}

export function Banner({ tone = 'neutral', icon, title, actions, className, children }: BannerProps): ReactNode {
  const Icon = icon ?? toneIcons[tone]
  return (
    <div
      ref={tone === 'danger' ? revealInDialog : undefined}
      className={cx(styles.banner, className)}
      data-tone={tone}
      role={tone === 'danger' ? 'alert' : 'status'}
    >
      <Icon size={15} className={styles.bannerIcon} />
      <div className={styles.bannerText}>
        {title && <p className={styles.rowTitle}>{title}</p>}
        {children}
      </div>
      {actions && <div className={styles.actions}>{actions}</div>}
    </div>
  )
}
