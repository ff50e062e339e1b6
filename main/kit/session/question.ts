import { randomUUID } from 'node:crypto'
import { Effect } from 'effect'
import type { Answer, QuestionField } from '../../../common/sessions.ts'
import type { Choice } from '../../../common/transcript/index.ts'
import type { QuestionCallback, QuestionRequest } from '../types/requests.ts'
import { defined, type Json, number, object, objects, oneOf, string, strings } from '../wire/json.ts'
import type { Asking } from './open-request.ts'

export const QUESTION_CANCELLED: Json = { action: 'cancel' }

function choicesIn(schema: Json): Choice[] {
  const titled = objects(schema.oneOf ?? schema.anyOf).flatMap(({ const: value, title, description }) =>
    typeof value === 'string'
      ? [defined({ value, name: string(title) ?? value, description: string(description) })]
      : [],
  )
  return [...titled, ...strings(schema.enum).map((value) => ({ value, name: value }))]
}

function defaultOf(value: unknown): Answer | undefined {
  if (Array.isArray(value)) return strings(value)
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? value : undefined
}

function fieldOf(name: string, schema: Json, required: boolean): QuestionField {
  const title = string(schema.title) ?? name
  const field = defined({
    name,
    title,
    required,
    description: string(schema.description),
    default: defaultOf(schema.default),
    min: number(schema.minimum ?? schema.minLength ?? schema.minItems),
    max: number(schema.maximum ?? schema.maxLength ?? schema.maxItems),
  })
  if (schema.type === 'array') return { ...field, type: 'choices', choices: choicesIn(object(schema.items)) }
  const choices = choicesIn(schema)
  if (choices.length > 0) return { ...field, type: 'choice', choices }
  const type = oneOf(['number', 'integer', 'boolean'], schema.type)
  if (type) return { ...field, type }
  const format = oneOf(['email', 'uri', 'date', 'date-time'], schema.format)
  return defined({ ...field, type: 'string', format, pattern: string(schema.pattern) })
}

export function askQuestion(
  session: Pick<QuestionRequest, 'sessionId' | 'sessionKey'>,
  { mode, message, requestedSchema, url }: Json,
  callback: QuestionCallback | undefined,
): Asking<Readonly<Record<string, Answer>>> {
  const { properties, required, title, description } = object(requestedSchema)
  const question = defined({
    sessionId: session.sessionId,
    sessionKey: session.sessionKey,
    id: randomUUID(),
    message: [...new Set(strings([message, title, description]))].join('\n'),
    url: mode === 'url' ? string(url) : undefined,
    fields: Object.entries(object(properties)).map(([name, schema]) =>
      fieldOf(name, object(schema), strings(required).includes(name)),
    ),
  })
  // A mode that ACP adds later would look like an empty form, and accepting that would agree to something unseen.
  const understood = mode === undefined || mode === 'form' || mode === 'url'
  return {
    decide: () => (understood ? callback?.(question) : undefined) ?? Effect.undefined,
    resultOf: (content) => (content ? { action: 'accept', ...(mode !== 'url' && { content }) } : { action: 'decline' }),
    dropped: () => QUESTION_CANCELLED,
  }
}
