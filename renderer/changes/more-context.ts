import { type LineChange, readHunkHeader } from '../../common/line-change.ts'
import type { LineRange } from '../code/index.ts'

interface Hunk extends LineChange {
  readonly body: string
}

function hunksOf(patch: string): Hunk[] {
  return patch.split(/(?<=\n)(?=@@ )/).flatMap((text) => {
    const header = readHunkHeader(text)
    return header ? { ...header, body: text.slice(text.indexOf('\n') + 1) } : []
  })
}

const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`

/** The last line of the new side that a patch of one file shows. */
export function lastLineOf(patch: string): number {
  const last = hunksOf(patch).at(-1)
  return last ? last.newStart + last.newCount - 1 : 0
}

/** Whether a patch shows this line of the new side. */
export const showsLine = (patch: string, line: number): boolean =>
  hunksOf(patch).some(({ newStart, newCount }) => line >= newStart && line < newStart + newCount)

/** Git gives three lines of context, so a patch that ends with fewer has reached the end of its file. */
export const mayGoOn = (patch: string): boolean => /(\n [^\n]*){3}\n$/.test(patch.slice(-20_000))

/** The patch of one file, with the `wanted` lines as further context. `lines` is the file's new side. */
export function withContext(patch: string, lines: readonly string[], wanted: readonly LineRange[]): string {
  const joined: Hunk[] = []
  function add(hunk: Hunk): void {
    const last = joined.at(-1)
    if (!last || last.newStart + last.newCount !== hunk.newStart) return void joined.push(hunk)
    const [oldCount, newCount] = [last.oldCount + hunk.oldCount, last.newCount + hunk.newCount]
    joined[joined.length - 1] = { ...last, oldCount, newCount, body: last.body + hunk.body }
  }
  let [oldLine, newLine] = [1, 1]
  function addContextUpTo(end: number): void {
    for (; newLine < end; oldLine++, newLine++) {
      if (!wanted.some(([first, last]) => newLine >= first && newLine <= last)) continue
      add({ oldStart: oldLine, oldCount: 1, newStart: newLine, newCount: 1, body: ` ${lines[newLine - 1]}\n` })
    }
  }
  for (const hunk of hunksOf(patch)) {
    addContextUpTo(hunk.newStart)
    add(hunk)
    oldLine = hunk.oldStart + hunk.oldCount
    newLine = hunk.newStart + hunk.newCount
  }
  addContextUpTo(lines.length + 1)
  return joined
    .map(
      (hunk) => `@@ -${range(hunk.oldStart, hunk.oldCount)} +${range(hunk.newStart, hunk.newCount)} @@\n${hunk.body}`,
    )
    .join('')
}

/** Whether a patch removes this line of the old side. */
export const removesLine = (patch: string, line: number): boolean =>
  hunksOf(patch).some(({ oldStart, body }) =>
    body
      .split('\n')
      .filter((text) => /^[- ]/.test(text))
      [line - oldStart]?.startsWith('-'),
  )
