import { type ComponentProps, type ReactNode, useId } from 'react'
import { cx } from './class-names.ts'
import styles from './Field.module.css'

export interface Labelled {
  readonly label: string
  /** Keeps the label for screen readers only. */
  readonly hideLabel?: boolean
  readonly description?: ReactNode
  readonly error?: string
  /** For the box around the label and the control. */
  readonly className?: string
}

interface ControlProps {
  readonly id: string
  readonly 'aria-describedby'?: string
  readonly 'aria-invalid'?: true
}

/** Puts a label, a description and an error around any control. */
export function Field({
  label,
  hideLabel,
  description,
  error,
  className,
  children,
}: Labelled & { readonly children: (control: ControlProps) => ReactNode }): ReactNode {
  const id = useId()
  const note = error || description
  return (
    <div className={cx(styles.field, className)}>
      <label htmlFor={id} className={hideLabel ? 'visually-hidden' : styles.label}>
        {label}
      </label>
      {children({ id, 'aria-describedby': note ? `${id}-note` : undefined, 'aria-invalid': error ? true : undefined })}
      {note && (
        <div id={`${id}-note`} className={error ? styles.error : styles.note} role={error ? 'alert' : undefined}>
          {note}
        </div>
      )}
    </div>
  )
}

interface TextProps extends Labelled {
  readonly value: string
  readonly onChange: (value: string) => void
  /** For commands, paths and other code. */
  readonly mono?: boolean
}

type WithNative<Tag extends 'input' | 'textarea'> = TextProps & Omit<ComponentProps<Tag>, keyof TextProps>

export function TextField(props: WithNative<'input'>): ReactNode {
  const { label, hideLabel, description, error, className, mono, onChange, ...rest } = props
  return (
    <Field {...{ label, hideLabel, description, error, className }}>
      {(control) => (
        <input
          className={cx(styles.input, mono && styles.mono)}
          autoComplete="off"
          spellCheck={false}
          onChange={(event) => onChange(event.target.value)}
          {...control}
          {...rest}
        />
      )}
    </Field>
  )
}

export function TextArea(props: WithNative<'textarea'>): ReactNode {
  const { label, hideLabel, description, error, className, mono, onChange, ...rest } = props
  return (
    <Field {...{ label, hideLabel, description, error, className }}>
      {(control) => (
        <textarea
          className={cx(styles.input, styles.area, mono && styles.mono)}
          rows={3}
          spellCheck={!mono}
          onChange={(event) => onChange(event.target.value)}
          {...control}
          {...rest}
        />
      )}
    </Field>
  )
}
