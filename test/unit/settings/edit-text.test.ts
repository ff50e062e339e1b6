import fc from 'fast-check'
import { parse, type ParseError } from 'jsonc-parser'
import { expect, test } from 'vitest'
import { editText } from '../../../main/settings/edit-text.ts'

const file = `{
  // top
  "agents": { "a": { /* why */ "command": "x", "args": [] } },
  "list": [
    1, // one
    // about two
    2 // two
  ]
}
`
const commentsOf = (text: string) => text.match(/\/\/.*|\/\*.*?\*\//g)

test('an append goes after the last comment, and a removal takes its own line alone', () => {
  expect(editText(file, { path: ['list', -1], value: 3 })).toContain('    2, // two\n    3\n  ]')
  expect(editText(file, { path: ['agents'] })).toContain('  // top\n  "list": [')
})

test('any run of edits keeps every comment and gives the intended value', () => {
  const value = fc.constantFrom(undefined, 7, 'a"b', { deep: [1] })
  const path = fc.constantFrom<(string | number)[]>(
    ['list', 0],
    ['list', 1],
    ['list', -1],
    ['other', 'key'],
    ['agents', 'b'],
    ['agents', 'a', 'args'],
  )
  fc.assert(
    fc.property(
      fc.array(fc.record({ path, value }), { maxLength: 8 }),
      fc.constantFrom(file, file.replace('2 //', '2, //'), file.replaceAll('\n', '\r\n')),
      (edits, start) => {
        const model = parse(start)
        let text = start
        for (const edit of edits) {
          text = editText(text, edit)
          const key = edit.path.at(-1)!
          if (edit.value === undefined && !(edit.path[0] in model)) continue
          const parent = edit.path.slice(0, -1).reduce((outer, step) => (outer[step] ??= {}), model)
          if (typeof key === 'string') parent[key] = edit.value
          else if (edit.value === undefined) parent.splice(key < 0 ? Infinity : key, 1)
          else parent[key < 0 ? parent.length : Math.min(key, parent.length)] = edit.value
        }
        const errors: ParseError[] = []
        expect(parse(text, errors, { allowTrailingComma: true })).toEqual(model)
        expect(errors).toEqual([])
        expect(commentsOf(text)).toEqual(commentsOf(start))
      },
    ),
    { seed: 3, numRuns: 500 },
  )
})

test('replacing an object keeps the comments beside what stays', () => {
  const edited = editText(file, { path: ['agents', 'a'], value: { command: 'y' } })
  expect(edited).toContain('/* why */')
  expect(parse(edited).agents.a).toEqual({ command: 'y' })
})
