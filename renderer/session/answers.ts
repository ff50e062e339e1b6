import type { Answer, QuestionField } from '../../common/sessions.ts'

export type Answers = Readonly<Record<string, Answer | undefined>>

/** `Date` takes 30 February for a day in March. */
const isDate = (text: string): boolean => /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text)

const TIME = /^T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$/i

const FORMATS = {
  email: {
    name: 'an email address',
    example: 'name@example.com',
    fits: (text: string) => /^[^\s@]+@[^\s@]+$/.test(text),
  },
  uri: {
    name: 'a URL, with its scheme',
    example: 'https://example.com',
    fits: (text: string) => !/\s/.test(text) && URL.canParse(text),
  },
  date: { name: 'a date, as 2030-12-31', example: 'YYYY-MM-DD', fits: isDate },
  'date-time': {
    name: 'a date and time, as 2030-12-31T23:59:00Z',
    example: 'YYYY-MM-DDThh:mm:ssZ',
    fits: (text: string) => isDate(text.slice(0, 10)) && TIME.test(text.slice(10)),
  },
}

export const exampleFor = (field: QuestionField): string | undefined =>
  field.type === 'string' && field.format ? FORMATS[field.format].example : undefined

const isBlank = (value: Answer | undefined): boolean => (value ?? '').toString().trim() === ''

export function problemWith(field: QuestionField, value: Answer | undefined): string | undefined {
  if (isBlank(value)) return field.required ? 'This needs an answer.' : undefined
  if (field.type === 'integer' && !Number.isInteger(Number(value))) return 'Enter a whole number.'
  if (field.type === 'number' && !Number.isFinite(Number(value))) return 'Enter a number.'
  const format = field.type === 'string' && field.format && FORMATS[field.format]
  if (format && !format.fits(String(value))) return `Enter ${format.name}.`
  const { type, min = -Infinity, max = Infinity } = field
  const size = type === 'number' || type === 'integer' ? Number(value) : Array.from(value as Iterable<string>).length
  if (size >= min && size <= max) return undefined
  const bound = size < min ? `at least ${min}` : `at most ${max}`
  return type === 'choices' ? `Choose ${bound}.` : `Enter ${bound}${type === 'string' ? ' characters' : ''}.`
}

export function valuesOf(fields: readonly QuestionField[], answers: Answers): Record<string, Answer> {
  return Object.fromEntries(
    fields.flatMap(({ name, type }) => {
      const value = answers[name]
      if (value === undefined || isBlank(value)) return []
      return [[name, type === 'number' || type === 'integer' ? Number(value) : value]]
    }),
  )
}
