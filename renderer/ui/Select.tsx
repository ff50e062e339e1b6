import { Select as Base } from '@base-ui/react/select'
import { Check, ChevronDown } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'
import { Button } from './Button.tsx'
import { cx } from './class-names.ts'
import field from './Field.module.css'
import { Field, type Labelled } from './Field.tsx'
import { popupLayer } from './popup-layer.ts'
import popup from './popup.module.css'

export interface SelectOption<Value extends string> {
  readonly value: Value
  readonly label: string
  readonly description?: string
  readonly icon?: ReactNode
  readonly disabled?: boolean
}

interface SelectProps<Value extends string> extends Labelled {
  readonly value: Value | undefined
  readonly options: readonly SelectOption<Value>[]
  readonly onChange: (value: Value) => void
  readonly onOpen?: () => void
  readonly placeholder?: string
  readonly disabled?: boolean
  /** Small and borderless, with its label as a tooltip, for toolbars. */
  readonly compact?: boolean
}

export function Select<Value extends string>(props: SelectProps<Value>): ReactNode {
  const { value, options, onChange, onOpen, placeholder = 'Choose…', disabled, compact, ...labelled } = props
  const chosen = options.find((option) => option.value === value)

  const trigger = (control: ComponentProps<typeof Base.Trigger>): ReactNode => (
    <Base.Trigger {...control}>
      {chosen?.icon}
      <span className={cx('truncate', field.value)}>{chosen?.label ?? (value || placeholder)}</span>
      <ChevronDown size={compact ? 12 : 14} className={field.chevron} />
    </Base.Trigger>
  )

  return (
    <Base.Root<Value>
      value={value ?? null}
      disabled={disabled}
      onValueChange={(next) => next !== null && onChange(next)}
      onOpenChange={(open) => open && onOpen?.()}
    >
      {compact ? (
        trigger({
          'aria-label': labelled.label,
          render: (
            <Button
              variant="ghost"
              size="small"
              className={cx(field.compact, labelled.className)}
              data-tooltip={labelled.label}
            />
          ),
        })
      ) : (
        <Field {...labelled}>{(control) => trigger({ ...control, className: cx(field.input, field.select) })}</Field>
      )}
      <Base.Portal>
        <Base.Positioner {...popupLayer} alignItemWithTrigger={false} align="start" sideOffset={4}>
          <Base.Popup className={popup.popup} aria-label={labelled.label}>
            {options.map((option) => (
              <Base.Item key={option.value} value={option.value} disabled={option.disabled} className={popup.item}>
                {option.icon}
                <div className={popup.text}>
                  <Base.ItemText>{option.label}</Base.ItemText>
                  {option.description && <div className={popup.description}>{option.description}</div>}
                </div>
                <span className={popup.check}>{option.value === value && <Check size={14} />}</span>
              </Base.Item>
            ))}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  )
}
