import { type CSSProperties, Fragment, type KeyboardEvent, type ReactNode, useId, useState } from 'react'
import { cx } from './class-names.ts'
import styles from './popup.module.css'
import { isComposing } from './shortcuts.ts'

export interface Option {
  readonly key: string
  /** A heading, shown where it differs from the previous option's. */
  readonly group?: string
  readonly content: ReactNode
  readonly pick: () => void
}

interface Options {
  readonly id: string
  readonly options: readonly Option[]
  readonly highlighted: number
  readonly highlight: (index: number) => void
  /** For the field that keeps the focus. */
  readonly fieldProps: { 'aria-autocomplete': 'list'; 'aria-controls'?: string; 'aria-activedescendant'?: string }
  /** Returns true when it has used the key. */
  readonly handleKey: (event: KeyboardEvent, pickKeys?: readonly string[]) => boolean
}

/** A list that is steered from a text field. The highlight returns to `start` whenever `query` changes. */
export function useOptions(options: readonly Option[], query: string, start = 0): Options {
  const id = useId()
  const [moved, setMoved] = useState<{ query: string; index: number }>()
  const highlighted = Math.min(moved?.query === query ? moved.index : start, options.length - 1)
  const highlight = (index: number): void => setMoved({ query, index })

  function handleKey(event: KeyboardEvent, pickKeys: readonly string[] = ['Enter']): boolean {
    if (options.length === 0 || event.shiftKey || isComposing(event.nativeEvent)) return false
    const option = options[highlighted]
    if (event.key === 'ArrowDown') highlight((highlighted + 1) % options.length)
    else if (event.key === 'ArrowUp') highlight((highlighted > 0 ? highlighted : options.length) - 1)
    else if (option && pickKeys.includes(event.key)) option.pick()
    else return false
    event.preventDefault()
    return true
  }

  const fieldProps = {
    'aria-autocomplete': 'list',
    'aria-controls': options.length > 0 ? id : undefined,
    'aria-activedescendant': highlighted >= 0 ? `${id}-${highlighted}` : undefined,
  } as const
  return { id, options, highlighted, highlight, fieldProps, handleKey }
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' })
}

interface OptionListProps {
  readonly label: string
  readonly state: Options
  /** Draws the list as a pop-up. */
  readonly floating?: boolean
  readonly className?: string
  readonly style?: CSSProperties
}

export function OptionList({ label, state, floating, className, style }: OptionListProps): ReactNode {
  const { id, options, highlighted, highlight } = state
  if (options.length === 0) return null
  return (
    <div
      id={id}
      role="listbox"
      aria-label={label}
      tabIndex={0}
      className={cx(floating && styles.popup, className)}
      style={style}
      onMouseDown={(event) => event.preventDefault()}
    >
      {options.map(({ key, group, content, pick }, index) => (
        <Fragment key={key}>
          {group !== options[index - 1]?.group && (
            <div className={styles.group} aria-hidden>
              {group}
            </div>
          )}
          <div
            id={`${id}-${index}`}
            ref={index === highlighted ? reveal : undefined}
            role="option"
            aria-selected={index === highlighted}
            data-highlighted={index === highlighted || undefined}
            className={styles.item}
            onPointerMove={() => index === highlighted || highlight(index)}
            onClick={pick}
          >
            {content}
          </div>
        </Fragment>
      ))}
    </div>
  )
}
