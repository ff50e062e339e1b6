/** One run of removed and added lines. The starts count from 1; with no lines on a side, it is where they would go. */
export type LineChange = Readonly<Record<'oldStart' | 'oldCount' | 'newStart' | 'newCount', number>>

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/

/** The lines that a hunk covers, or nothing when `text` is no hunk header. */
export function readHunkHeader(text: string): LineChange | undefined {
  const found = HUNK_HEADER.exec(text)
  if (!found) return undefined
  const [oldCount, newCount] = [Number(found[2] ?? 1), Number(found[4] ?? 1)]
  // For a side with no lines, git names the line before.
  const oldStart = Number(found[1]) + Number(oldCount === 0)
  const newStart = Number(found[3]) + Number(newCount === 0)
  return { oldStart, oldCount, newStart, newCount }
}
