import { ExternalLink, MessageCircleQuestion } from 'lucide-react'
import { type ReactNode, useId, useState } from 'react'
import { safeHref } from '../../common/markdown/dialect.ts'
import type { Answer, Question, QuestionField } from '../../common/sessions.ts'
import { setPane } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { attempt, Button, Checkbox, Select, TextField, toastError, useSubmit } from '../ui/index.ts'
import { type Answers, exampleFor, problemWith, valuesOf } from './answers.ts'
import { mismatches } from './patterns.ts'
import styles from './SessionPane.module.css'

interface FieldProps {
  readonly field: QuestionField
  readonly value: Answer | undefined
  readonly error?: string
  readonly onChange: (value: Answer) => void
}

function QuestionInput({ field, value, error, onChange }: FieldProps): ReactNode {
  const label = field.required || field.type === 'boolean' ? field.title : `${field.title} (optional)`
  const shared = { label, description: field.description, onChange }
  switch (field.type) {
    case 'boolean':
      return <Checkbox {...shared} checked={value === true} />
    case 'choice': {
      const options = field.choices.map(({ name, ...choice }) => ({ ...choice, label: name }))
      return <Select {...shared} error={error} value={value?.toString()} options={options} />
    }
    case 'choices': {
      const chosen = typeof value === 'object' ? value : []
      return (
        <fieldset className={styles.choices}>
          <legend>{label}</legend>
          {field.choices.map((choice) => (
            <Checkbox
              key={choice.value}
              label={choice.name}
              description={choice.description}
              checked={chosen.includes(choice.value)}
              onChange={(on) =>
                onChange(on ? [...chosen, choice.value] : chosen.filter((other) => other !== choice.value))
              }
            />
          ))}
          {(error ?? field.description) && <p data-tone={error ? 'danger' : 'neutral'}>{error ?? field.description}</p>}
        </fieldset>
      )
    }
    default:
      return (
        <TextField
          {...shared}
          error={error}
          value={value?.toString() ?? ''}
          placeholder={exampleFor(field)}
          inputMode={field.type === 'string' ? 'text' : 'decimal'}
        />
      )
  }
}

/** What has been filled in so far outlives the form, which goes whenever its pane is covered or moved. */
const unsent = new Map<string, Answers>()

export function QuestionForm({ sessionId, question }: { sessionId: string; question: Question }): ReactNode {
  const { id: questionId, message, fields, url } = question
  const key = `${sessionId} ${questionId}`
  const headingId = useId()
  const [checked, setChecked] = useState(false)
  const [unmatched, setUnmatched] = useState<ReadonlyMap<string, string>>(new Map())
  const [answers, setAnswers] = useState<Answers>(
    () =>
      unsent.get(key) ??
      Object.fromEntries(
        fields.map((field) => [field.name, field.default ?? (field.type === 'boolean' ? false : undefined)]),
      ),
  )

  function change(name: string, value: Answer): void {
    const next = { ...answers, [name]: value }
    unsent.set(key, next)
    setAnswers(next)
    setUnmatched(new Map([...unmatched].filter(([other]) => other !== name)))
  }

  async function answer(values?: Record<string, Answer>): Promise<void> {
    await call('sessions.answer', { sessionId, questionId, values })
    unsent.delete(key)
    setPane(sessionId, { wantsFocus: true })
  }

  const { busy, submit } = useSubmit(async () => {
    setChecked(true)
    const values = valuesOf(fields, answers)
    const found = await mismatches(fields, values)
    setUnmatched(found)
    if (found.size === 0 && !fields.some((field) => problemWith(field, answers[field.name]))) await answer(values)
  }, toastError)

  return (
    <form
      className={styles.question}
      onSubmit={(event) => {
        event.preventDefault()
        submit()
      }}
    >
      <div role="group" aria-labelledby={headingId} className={styles.questionBody}>
        <p id={headingId} className={styles.questionText}>
          <MessageCircleQuestion size={15} />
          {message}
        </p>
        {url && (
          <a href={safeHref(url)} target="_blank" rel="noreferrer">
            {url} <ExternalLink size={12} />
          </a>
        )}
        {fields.map((field) => (
          <QuestionInput
            key={field.name}
            field={field}
            value={answers[field.name]}
            error={checked ? (problemWith(field, answers[field.name]) ?? unmatched.get(field.name)) : undefined}
            onChange={(value) => change(field.name, value)}
          />
        ))}
      </div>
      <div className={styles.questionActions}>
        <Button variant="primary" type="submit" busy={busy}>
          {fields.length > 0 ? 'Submit' : 'Continue'}
        </Button>
        <Button onClick={() => attempt(() => answer())}>Decline</Button>
      </div>
    </form>
  )
}
