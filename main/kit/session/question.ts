import { randomUUID } from 'node:crypto'
import { Effect } from 'effect'
import type { Answer, QuestionField } from '../../../common/sessions.ts'
import type { QuestionCallback, QuestionRequest } from '../types/requests.ts'
import { defined, type Json, number, object, objects, oneOf, string, strings } from '../wire/json.ts'
import type { Asking } from './open-request.ts'

export const QUESTION_CANCELLED: Json = { action: 'cancel' }

const FORMATS = new Map<unknown, string>([
  ['email', 'An email address'],
  ['uri', 'A URL'],
  ['date', 'A date, as 2030-12-31'],
  ['date-time', 'A date and time, as 2030-12-31T23:59:00Z'],
])

function choicesIn(schema: Json): { value: string; name: string }[] {
  const titled = objects(schema.oneOf ?? schema.anyOf).flatMap((option) =>
    typeof option.const === 'string' ? [{ value: option.const, name: string(option.title) ?? option.const }] : [],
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
    description: string(schema.description) ?? FORMATS.get(schema.format),
    default: defaultOf(schema.default),
    min: number(schema.minimum ?? schema.minLength ?? schema.minItems),
    max: number(schema.maximum ?? schema.maxLength ?? schema.maxItems),
  })
  if (schema.type === 'array') return { ...field, type: 'choices', choices: choicesIn(object(schema.items)) }
  const choices = choicesIn(schema)
  if (choices.length > 0) return { ...field, type: 'choice', choices }
  return { ...field, type: oneOf(['number', 'integer', 'boolean'], schema.type) ?? 'string' }
}

export function askQuestion(
  session: Pick<QuestionRequest, 'sessionId' | 'sessionKey'>,
  { mode, message, requestedSchema, url }: Json,
  callback: QuestionCallback | undefined,
): Asking<Readonly<Record<string, Answer>>> {
  const { properties, required, description } = object(requestedSchema)
  const question = defined({
    sessionId: session.sessionId,
    sessionKey: session.sessionKey,
    id: randomUUID(),
    message: [...new Set(strings([message, description]))].join('\n'),
    url: mode === 'url' ? string(url) : undefined,
    fields: Object.entries(object(properties)).map(([name, schema]) =>
      fieldOf(name, object(schema), strings(required).includes(name)),
    ),
  })
  return {
    decide: () => callback?.(question) ?? Effect.undefined,
    resultOf: (content) => (content ? { action: 'accept', ...(mode !== 'url' && { content }) } : { action: 'decline' }),
    dropped: () => QUESTION_CANCELLED,
  }
}
