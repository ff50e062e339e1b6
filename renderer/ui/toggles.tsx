import type { LucideIcon } from 'lucide-react'
import { type ReactNode, useId } from 'react'
import { cx } from './class-names.ts'
import styles from './toggles.module.css'

interface ToggleProps {
  readonly label: ReactNode
  readonly hideLabel?: boolean
  readonly description?: ReactNode
  readonly checked: boolean
  readonly onChange: (checked: boolean) => void
  readonly disabled?: boolean
  readonly className?: string
}

function Toggle(props: ToggleProps & { readonly role?: 'switch' }): ReactNode {
  const { label, hideLabel, description, onChange, className, ...input } = props
  const id = useId()
  return (
    <label className={cx(styles.toggle, className)}>
      <input
        type="checkbox"
        className={input.role ? styles.switch : styles.checkbox}
        aria-labelledby={`${id}-label`}
        aria-describedby={description ? `${id}-note` : undefined}
        onChange={(event) => onChange(event.target.checked)}
        {...input}
      />
      <span className={hideLabel ? 'visually-hidden' : styles.text}>
        <span id={`${id}-label`}>{label}</span>
        {description && (
          <span id={`${id}-note`} className={styles.description}>
            {description}
          </span>
        )}
      </span>
    </label>
  )
}

export const Checkbox = (props: ToggleProps): ReactNode => <Toggle {...props} />

export const Switch = (props: ToggleProps): ReactNode => <Toggle role="switch" {...props} />

interface SegmentedProps<Value extends string> {
  readonly label: string
  readonly value: Value
  readonly options: readonly { readonly value: Value; readonly label: string; readonly icon?: LucideIcon }[]
  readonly onChange: (value: Value) => void
  readonly className?: string
}

/** A few choices in a row. It is a radio group, since role `tab` is kept for sessions. */
export function Segmented<Value extends string>(props: SegmentedProps<Value>): ReactNode {
  const name = useId()
  return (
    <div role="radiogroup" aria-label={props.label} className={cx(styles.segmented, props.className)}>
      {props.options.map(({ value, label, icon: Icon }) => (
        <label key={value} className={styles.segment} data-checked={value === props.value}>
          <input type="radio" name={name} checked={value === props.value} onChange={() => props.onChange(value)} />
          {Icon && <Icon size={14} />}
          {label}
        </label>
      ))}
    </div>
  )
}
