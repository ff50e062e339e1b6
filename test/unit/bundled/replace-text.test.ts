import fc from 'fast-check'
import { expect, test } from 'vitest'
import { replaceText } from '../../../agents/tools/replace-text.ts'

const around = fc
  .array(fc.constantFrom('a', ' ', '\n', '\r\n', '\xE9', '\xEF\xBB\xBF'))
  .map((pieces) => pieces.join(''))

test('every byte outside the match stays, whatever the encoding and the mix of line endings', () => {
  fc.assert(
    fc.property(around, fc.constantFrom('\n', '\r\n'), around, (before, ending, after) => {
      const content = Buffer.from(`${before}X${ending}Y${after}`, 'latin1')
      const { bytes, line } = replaceText(content, { old_string: 'X\nY', new_string: '1\n2\n3' })
      expect(bytes.toString('latin1')).toBe(`${before}1${ending}2${ending}3${after}`)
      expect(line).toBe(before.split('\n').length)
    }),
    { seed: 1 },
  )
})

test('a match can start or end at a line break', () => {
  const replace = (old_string: string, new_string: string) =>
    replaceText(Buffer.from('a\r\nb\r\nc'), { old_string, new_string }).bytes.toString()
  expect(replace('\nb', '')).toBe('a\r\nc')
  expect(replace('b\n', '')).toBe('a\r\nc')
  expect(replace('c', 'c\nd')).toBe('a\r\nb\r\nc\r\nd')
})

test('lines inside a match keep their own endings', () => {
  const replace = (new_string: string) =>
    replaceText(Buffer.from('a\r\nb\nc\r\nd\n'), { old_string: 'a\nb\nc\nd\n', new_string }).bytes.toString()
  expect(replace('A\nB\nC\nD\n')).toBe('A\r\nB\nC\r\nD\n')
  expect(replace('new\na\nb\nc\nd\n')).toBe('new\r\na\r\nb\nc\r\nd\n')
  expect(replace('a\nc\nd\n')).toBe('a\r\nc\r\nd\n')
})

test('the new text is taken literally', () => {
  expect(replaceText(Buffer.from('a'), { old_string: 'a', new_string: '$& $$ é' }).bytes.toString()).toBe('$& $$ é')
})

test('UTF-8 is not written into a file of another encoding', () => {
  const latin1 = Buffer.from('café x', 'latin1')
  expect(() => replaceText(latin1, { old_string: 'x', new_string: 'é' })).toThrow('not UTF-8')
})

test('matches that overlap are ambiguous', () => {
  expect(() => replaceText(Buffer.from('aaa'), { old_string: 'aa', new_string: 'b' })).toThrow('ambiguous')
})
