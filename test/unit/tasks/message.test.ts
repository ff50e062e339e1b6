import { expect, test } from 'vitest'
import { messageFrom } from '../../../main/tasks/message.ts'

test("a commit message from a prompt has a short subject, and loses none of the prompt's words", () => {
  expect(messageFrom(' Fix the login, e.g. on iOS.\n')).toBe('Fix the login, e.g. on iOS')
  expect(messageFrom('Fix it. Then test it.')).toBe('Fix it. Then test it')
  expect(messageFrom('Fix it\nThen test it.')).toBe('Fix it\n\nThen test it.')
  expect(messageFrom(`Fix it. Then ${'test '.repeat(20)}it.`)).toBe(`Fix it\n\nThen ${'test '.repeat(20)}it.`)
  const long = `Add ${'many words '.repeat(9)}`.trim()
  expect(messageFrom(long)).toBe(`Add ${'many words '.repeat(6).trim()}…\n\n${long}`)
  expect(messageFrom('字'.repeat(80))).toBe(`${'字'.repeat(71)}…\n\n${'字'.repeat(80)}`)
})
