import { expect, test } from 'vitest'
import type { Answer, QuestionField } from '../../../common/sessions.ts'
import { problemWith } from '../../../renderer/session/answers.ts'

const problems = (field: object, ...values: Answer[]) =>
  values.map((value) => problemWith({ name: 'a', title: 'A', required: true, ...field } as QuestionField, value))

test('bounds hold for numbers, for the characters of a text and for the count of choices', () => {
  const bounds = { min: 2, max: 3 }
  expect(problems({ type: 'number', ...bounds }, '1.9', '2', '3', '3.1')).toEqual([
    'Enter at least 2.',
    undefined,
    undefined,
    'Enter at most 3.',
  ])
  expect(problems({ type: 'string', ...bounds }, '🧵', '🧵🧵🧵', 'abcd')).toEqual([
    'Enter at least 2 characters.',
    undefined,
    'Enter at most 3 characters.',
  ])
  expect(problems({ type: 'choices', ...bounds }, ['a'], ['a', 'b'], ['a', 'b', 'c', 'd'])).toEqual([
    'Choose at least 2.',
    undefined,
    'Choose at most 3.',
  ])
})

test.each([
  ['email', ['a.b+c@example.com'], ['example.com', 'a b@example.com', 'a@']],
  ['uri', ['https://example.com/a?b', 'urn:isbn:1'], ['example.com', 'https://example.com/a b']],
  ['date', ['2028-02-29'], ['2030-02-29', '2030-13-01', '31.12.2030', '2030-12']],
  [
    'date-time',
    ['2030-12-31T23:59:00Z', '2030-12-31T23:59:00.5-08:00'],
    ['2030-12-31', '2030-12-31T24:00:00Z', '2030-02-30T10:00:00Z', '2030-12-31T10:00:00'],
  ],
])('a text in the format %s is told from one that is not', (format, good, bad) => {
  expect(problems({ type: 'string', format }, ...good, ...bad).map(Boolean)).toEqual([
    ...good.map(() => false),
    ...bad.map(() => true),
  ])
})
