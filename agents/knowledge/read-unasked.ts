import { isInside, readStart, realPath, textOf, type Workplace } from '../tools/index.ts'

const LIMIT = 256 * 1024

/** The text of a file that is read without a question, unless it is hidden, or a link makes it a file outside `root`. */
export async function readUnasked(
  path: string,
  root: string | undefined,
  place: Workplace,
): Promise<string | undefined> {
  const file = await readStart(path, LIMIT).catch(() => undefined)
  if (!file || (root && !isInside(realPath(root), realPath(path))) || place.isHidden(path)) return undefined
  return textOf(file.bytes)
}
