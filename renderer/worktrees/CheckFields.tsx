import type { ReactNode } from 'react'
import type { ProjectSettings } from '../../common/settings.ts'
import { Select, type SelectOption, TextField } from '../ui/index.ts'
import styles from './worktrees.module.css'

export type CheckChoices = Required<Pick<ProjectSettings, 'check' | 'checkAfterTurn'>>

const afterTurn: SelectOption<CheckChoices['checkAfterTurn']>[] = [
  { value: 'mend', label: 'Check and mend', description: 'A failure goes back to the agent' },
  { value: 'run', label: 'Check', description: 'A failure waits for you' },
  { value: 'off', label: 'Do not check', description: 'Only Run check and Land do' },
]

interface CheckFieldsProps {
  readonly value: CheckChoices
  readonly onChange: (change: Partial<CheckChoices>) => void
}

export const CheckFields = ({ value, onChange }: CheckFieldsProps): ReactNode => (
  <div className={styles.pair}>
    <TextField
      mono
      label="Check command"
      description="Work lands only if this passes."
      placeholder="Such as npm test"
      value={value.check}
      onChange={(check) => onChange({ check })}
    />
    <Select
      label="After each turn"
      disabled={!value.check.trim()}
      value={value.checkAfterTurn}
      options={afterTurn}
      onChange={(checkAfterTurn) => onChange({ checkAfterTurn })}
    />
  </div>
)
