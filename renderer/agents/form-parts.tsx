import type { ReactNode } from 'react'
import { Checkbox, TextArea } from '../ui/index.ts'
import styles from './agents.module.css'

interface Control<Value> {
  readonly value: Value
  readonly onChange: (value: Value) => void
}

export const ArgumentsField = (control: Control<string>): ReactNode => (
  <TextArea label="Arguments" description="One a line, without quotes." rows={2} mono {...control} />
)

export const EnvironmentField = (control: Control<string>): ReactNode => (
  <TextArea
    label="Environment"
    description="One NAME=value a line. Write ${NAME} to take a key from your terminal and keep it out of the settings file."
    rows={2}
    mono
    {...control}
  />
)

interface ChoicesProps extends Control<readonly string[]> {
  readonly label: string
  readonly options: readonly { readonly id: string; readonly name: string }[]
}

export function Choices({ label, options, value, onChange }: ChoicesProps): ReactNode {
  return (
    <fieldset className={styles.choices}>
      <legend>{label}</legend>
      {options.map(({ id, name }) => (
        <Checkbox
          key={id}
          label={name}
          checked={value.includes(id)}
          onChange={(checked) => onChange(checked ? [...value, id] : value.filter((other) => other !== id))}
        />
      ))}
    </fieldset>
  )
}

/** The error stands beside the buttons, where it is seen however the form is scrolled. */
export const SaveError = ({ error }: { readonly error?: string }): ReactNode =>
  error && (
    <p role="alert" className={styles.error}>
      {error}
    </p>
  )
