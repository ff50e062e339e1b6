import { applyPatch } from 'diff'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { withContext } from '../../../renderer/changes/more-context.ts'
import { changedSpans, pairLines } from '../../../renderer/code/diff/changed-words.ts'
import { compare } from '../../../renderer/code/diff/make-patch.ts'
import { readPatch } from '../../../renderer/code/diff/read-patch.ts'

const marked = (text: string, counterpart: string) => changedSpans(text, counterpart).map((span) => text.slice(...span))
const linesOf = (patch: string) => [...readPatch(patch, 'unified')].flat(2).filter((line) => !!line)
const text = (lines: string[]) => lines.map((line) => `${line}\n`).join('')

/** A file, and that file with a few lines removed, replaced or added. */
const versions = fc
  .array(fc.constantFrom(...Array<string>(12).fill('keep'), 'remove', 'replace', 'add'), {
    minLength: 5,
    size: 'large',
  })
  .map((steps) => ({
    before: steps.flatMap((step, at) => (step === 'add' ? [] : `line ${at}`)),
    after: steps.flatMap((step, at) => (step === 'remove' ? [] : `${step === 'keep' ? 'line' : '@@ -1 +1 @@'} ${at}`)),
  }))

test('each changed word of a line is marked, unless most of the line is new', () => {
  expect(marked('const total = price * count + tax', 'const sum = price * count + fee')).toEqual(['total', 'tax'])
  expect(marked('say hello there now', 'say good bye now')).toEqual(['hello there'])
  expect(marked('我喜欢苹果', '我喜欢香蕉')).toEqual(['苹果'])
  expect(marked('const total = price * count', 'something else entirely')).toEqual([])
})

test('a changed line is paired with the one that replaces it, past lines that were added', () => {
  const [old, note, next] = [{ text: 'return a + b' }, { text: '// Both count.' }, { text: 'return a + b + c' }]
  expect(pairLines([old], [note, next])).toEqual([
    [undefined, note],
    [old, next],
  ])
})

test('the runs of changed lines in a diff, each taken back, give the old text', () => {
  const property = fc.property(versions, ({ before, after }) => {
    const { patch } = compare({ oldText: text(before), newText: text(after) })
    const changes = linesOf(patch).flatMap(({ change }) => change ?? [])
    const reverted = changes.reduceRight(
      (lines, { oldStart, oldCount, newStart, newCount }) =>
        lines.toSpliced(newStart - 1, newCount, ...before.slice(oldStart - 1, oldStart - 1 + oldCount)),
      after,
    )
    expect(reverted).toEqual(before)
  })
  fc.assert(property, { seed: 1, numRuns: 100 })
})

test('expanded context shows the wanted lines under their own numbers, and leaves the changes as they were', () => {
  const range = fc.tuple(fc.integer({ min: 1, max: 60 }), fc.nat(20)).map(([at, more]) => [at, at + more] as const)
  const property = fc.property(versions, fc.array(range, { maxLength: 3 }), ({ before, after }, wanted) => {
    const patch = withContext(compare({ oldText: text(before), newText: text(after) }).patch, after, wanted)
    expect(applyPatch(text(before), `--- a\n+++ a\n${patch}`)).toBe(text(after))
    const shown = linesOf(patch)
    for (const line of shown) if (line.old) expect(line.text).toBe(before[line.old - 1])
    for (const [first, last] of wanted) {
      const inRange = shown.filter((line) => line.new !== undefined && line.new >= first && line.new <= last)
      expect(inRange.map((line) => line.text)).toEqual(after.slice(first - 1, last))
    }
  })
  fc.assert(property, { seed: 2, numRuns: 100 })
})
