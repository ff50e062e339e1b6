import { useState } from 'react'
import { call } from '../connection/index.ts'
import { confirm, useSubmit } from '../ui/index.ts'

type Section = 'agents' | 'mcpServers'
type Fields = Readonly<Record<string, unknown>>

export const toLines = (words: readonly string[] = []): string => words.join('\n')

export const fromLines = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)

export const toPairs = (pairs: Readonly<Record<string, string>> = {}, separator = '='): string =>
  toLines(Object.entries(pairs).map((pair) => pair.join(separator)))

/** Reads one `NAME=value` a line. Undefined when there is none. */
export function fromPairs(text: string, separator = '='): Record<string, string> | undefined {
  const pairs = fromLines(text).map((line) => {
    const at = line.indexOf(separator)
    if (at < 1) throw new Error(`Write each line as NAME${separator}value, which "${line}" is not.`)
    return [line.slice(0, at).trim(), line.slice(at + 1).trim()]
  })
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined
}

/** Writes only the fields that differ, so that comments beside the others survive. */
export async function saveEntry(
  section: Section,
  name: string,
  saved: Fields | undefined,
  fields: Fields,
): Promise<void> {
  const changed = Object.entries(fields).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(saved?.[key]),
  )
  if (saved) for (const [key, value] of changed) await call('settings.set', { path: [section, name, key], value })
  else if (changed.length > 0) await call('settings.set', { path: [section, name], value: Object.fromEntries(changed) })
}

/** Says whether the user went through with it. */
export async function removeEntry(section: Section, name: string, title = name): Promise<boolean> {
  const message = 'It is taken out of the settings. Your sessions are kept.'
  const isWanted = await confirm({ title: `Remove ${title}?`, message, action: 'Remove', danger: true })
  if (isWanted) await call('settings.set', { path: [section, name] })
  return isWanted
}

interface EntryForm<Values> {
  readonly values: Values
  /** The `value` and `onChange` of one control. */
  readonly field: <Key extends keyof Values>(key: Key) => { value: Values[Key]; onChange: (value: Values[Key]) => void }
  readonly error?: string
  readonly submit: () => void
}

/** The state of a dialog that edits an entry. A failure of `save` is shown, and nothing typed is lost. */
export function useEntryForm<Values>(initial: Values, save: (values: Values) => Promise<void>): EntryForm<Values> {
  const [values, setValues] = useState(initial)
  const { error, submit } = useSubmit(() => save(values))
  return {
    values,
    error,
    field: (key) => ({ value: values[key], onChange: (value) => setValues((now) => ({ ...now, [key]: value })) }),
    submit,
  }
}
