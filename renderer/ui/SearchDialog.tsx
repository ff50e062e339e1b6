import { Search } from 'lucide-react'
import type { ReactNode } from 'react'
import { Modal } from './Dialog.tsx'
import { type Option, OptionList, useOptions } from './OptionList.tsx'
import styles from './SearchDialog.module.css'

interface SearchDialogProps {
  readonly label: string
  /** Names the field, and stands in it while it is empty. */
  readonly placeholder: string
  readonly typed: string
  readonly onType: (typed: string) => void
  readonly options: readonly Option[]
  /** Shown when there are no options. */
  readonly empty?: string
  readonly onClose: () => void
}

/** A field over a list of what matches it. */
export function SearchDialog({
  label,
  placeholder,
  typed,
  onType,
  options,
  empty,
  onClose,
}: SearchDialogProps): ReactNode {
  const state = useOptions(options, typed.trim())
  return (
    <Modal label={label} onClose={onClose}>
      <div className={styles.search}>
        <Search size={16} />
        <input
          role="combobox"
          aria-expanded={options.length > 0}
          aria-label={placeholder}
          placeholder={placeholder}
          autoFocus
          spellCheck={false}
          value={typed}
          onChange={(event) => onType(event.target.value)}
          onKeyDown={(event) => state.handleKey(event)}
          {...state.fieldProps}
        />
      </div>
      <OptionList label="Results" state={state} className={styles.results} />
      {options.length === 0 && empty && (
        <p role="status" className={styles.empty}>
          {empty}
        </p>
      )}
    </Modal>
  )
}
