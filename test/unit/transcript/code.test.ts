import { applyPatch, createPatch } from 'diff'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { compare } from '../../../renderer/code/diff/make-patch.ts'
import { readPatch } from '../../../renderer/code/diff/read-patch.ts'
import { palette } from '../../../renderer/code/highlight/palette.ts'
import { tokenize } from '../../../renderer/code/highlight/tokenize.ts'
import { pieceLength } from '../../../common/growing-text.ts'
import { LineCutter } from '../../../renderer/code/pieces/line-cutter.ts'
import { withoutEscapes } from '../../../common/terminal-text.ts'
import { times } from '../../support/load-agent/writer.ts'

const files = fc
  .array(fc.constantFrom('a', 'b', 'c', '', '+ d', '-- e', '@@ -1 +1 @@', '\\ f'), {
    minLength: 1,
    maxLength: 40,
    size: 'max',
  })
  .map((lines) => `${lines.join('\n')}\n`)

describe('diffs', () => {
  test('turn the old text into the new, in as few lines as can be', () => {
    const property = fc.property(files, files, (oldText, newText) => {
      const { patch, added } = compare({ oldText, newText })
      expect(applyPatch(oldText, `--- a\n+++ a\n${patch}`)).toBe(newText)
      expect(added).toBe(createPatch('a', oldText, newText).split('\n+').length - 2)
    })
    fc.assert(property, { seed: 1, numRuns: 200 })
  })

  test.each(['unified', 'split'] as const)('give each line its number on each side when %s', (layout) => {
    const property = fc.property(files, files, (oldText, newText) => {
      const { patch, added, removed } = compare({ oldText, newText })
      const lines = [...readPatch(patch, layout)].flat(2).filter((line) => !!line)
      for (const line of lines) {
        if (line.old) expect(line.text).toBe(oldText.split('\n')[line.old - 1])
        if (line.new) expect(line.text).toBe(newText.split('\n')[line.new - 1])
      }
      expect(lines.filter(({ kind }) => kind === 'added')).toHaveLength(added)
      expect(lines.filter(({ kind }) => kind === 'removed')).toHaveLength(removed)
    })
    fc.assert(property, { seed: 2, numRuns: 100 })
  })

  test('are exact for a large file with changes all through it', () => {
    const before = times(30_000, (line) => `line ${line}`)
    const after = before.map((line, at) => (at % 2 ? line : `${line}!`))
    expect(compare({ oldText: before.join('\n'), newText: after.join('\n') })).toMatchObject({
      added: 15_000,
      removed: 15_000,
    })
  })

  test('remark on a last line break only when that is what differs', () => {
    expect(compare({ oldText: 'a', newText: 'a\nb' }).patch).toBe('@@ -1,1 +1,2 @@\n a\n+b\n')
    expect(compare({ oldText: null, newText: 'a' }).patch).toBe('@@ -0,0 +1,1 @@\n+a\n')
    expect(compare({ oldText: 'a\n', newText: 'a' }).patch).toContain('No newline at end of file')
  })

  test('read a git patch of several files', () => {
    const patch =
      'diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n--- old\n+++ new\ndiff --git a/y b/y\nBinary files a/y and b/y differ\n'
    expect([...readPatch(patch, 'unified')].flat(2).map((line) => `${line?.kind} ${line?.text}`)).toEqual([
      'note x',
      'note @@ -1 +1 @@',
      'removed -- old',
      'added ++ new',
      'note y',
      'note Binary files a/y and b/y differ',
    ])
  })
})

test('a growing text is cut into the same bounded pieces however it arrives', () => {
  const texts = fc
    .array(fc.constantFrom(0, 10, 900, 20_000), { maxLength: 70, size: 'max' })
    .map((lengths) => lengths.map((length) => 'x'.repeat(length)).join('\n'))
  const property = fc.property(texts, fc.integer({ min: 3000, max: 30_000 }), (text, step) => {
    const cutter = new LineCutter()
    for (let end = step; end < text.length; end += step) cutter.cut(text.slice(0, end))
    const pieces = cutter.cut(text)
    expect(pieces).toEqual(new LineCutter().cut(text))
    expect(pieces.join('')).toBe(text)
    expect(pieces.every(({ length }) => length <= pieceLength)).toBe(true)
  })
  fc.assert(property, { seed: 3, numRuns: 30 })
})

test('output reads as a terminal would leave it', () => {
  expect(withoutEscapes('\x1b]0;title\x07\x1b[?25l10%\r50%\r\x1b[2K\x1b[32mdone\x1b[0m\r\nnext\x1b[3')).toBe(
    'done\nnext',
  )
})

describe('highlighting', () => {
  const names = Object.keys(palette)
  const colorsOf = (runs: readonly number[]) => runs.filter((_, at) => at % 2).map((color) => names[color])

  test('carries a comment on from one piece to the next, and colours a line again once it has grown', async () => {
    const request = { document: 1, language: 'ts' }
    await tokenize({ ...request, piece: 0, from: 0, lines: ['let a\n', '/'] })
    await tokenize({ ...request, piece: 0, from: 1, lines: ['/* open\n'] })
    const lines = await tokenize({ ...request, piece: 1, from: 0, lines: ['return */\n', 'return "a"'] })
    expect(lines?.map(colorsOf)).toEqual([['comment'], ['keyword', 'plain', 'string']])
  })

  test.each(['py', 'bash', 'json', 'h', 'html'])('knows %s', async (language) => {
    const lines = await tokenize({
      document: 2,
      language,
      piece: 0,
      from: 0,
      lines: [language === 'html' ? '<a b="c">' : 'a = "c"'],
    })
    expect(colorsOf(lines![0]!)).toContain('string')
  })

  test.each(['klingon', 'constructor'])('leaves %s plain', async (language) => {
    expect(await tokenize({ document: 3, language, piece: 0, from: 0, lines: ['a'] })).toBeNull()
  })
})
