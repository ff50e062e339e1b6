import { expect, test } from 'vitest'
import { triggerAt } from '../../../renderer/composer/trigger.ts'

const at = (marked: string) => triggerAt(marked.replace('|', ''), marked.indexOf('|'))

test('a slash asks for commands only at the start of the message', () => {
  expect(at('/rev|')).toEqual({ kind: '/', query: 'rev', start: 0 })
  expect(at('look in /usr|')).toBeUndefined()
  expect(at('/review |')).toBeUndefined()
})

test('an @ asks for files at the start of any word, but not inside an address', () => {
  expect(at('see\n@src/a| and more')).toEqual({ kind: '@', query: 'src/a', start: 4 })
  expect(at('write to me@example.org|')).toBeUndefined()
})
