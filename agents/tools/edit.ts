import * as z from 'zod'
import { absolutePath, defineTool, pathArgument, shownPath } from './define.ts'
import { alone, readToChange, readToPreview, save } from './files.ts'
import { isBinary } from './limits.ts'
import { type Replacement, replaceText } from './replace-text.ts'

/** Up to this size a diff holds the whole file, so that a client can show true line numbers and context. */
const PREVIEW_LIMIT = 64 * 1024

function preview(
  content: Buffer | undefined,
  change: Replacement,
): { oldText: string; newText: string; line?: number } {
  try {
    if (content) {
      const { bytes, line } = replaceText(content, change)
      return { oldText: content.toString(), newText: bytes.toString(), line }
    }
  } catch {
    // Why the text does not match is told only once the call is allowed: it says something about the file.
  }
  return { oldText: change.old_string, newText: change.new_string }
}

export const edit = defineTool({
  name: 'edit',
  description:
    'Replaces text in a file. old_string must occur exactly once, whitespace included, unless replace_all is set.',
  input: z.object({
    path: pathArgument,
    old_string: z.string().min(1),
    new_string: z.string(),
    replace_all: z.boolean().optional(),
  }),
  async describe(input, place) {
    const path = absolutePath(place.cwd, input.path)
    const { line, ...texts } = preview(await readToPreview(path, PREVIEW_LIMIT, place), input)
    return {
      kind: 'edit',
      title: `Edit ${shownPath(place.cwd, path)}`,
      locations: [{ path, line }],
      content: [{ type: 'diff', path, ...texts }],
    }
  },
  run: (input, place) =>
    alone(async () => {
      const path = absolutePath(place.cwd, input.path)
      const content = await readToChange(path, place)
      if (isBinary(content)) throw new Error(`${path} is not a text file.`)
      const { bytes, count, line } = replaceText(content, input)
      await save(path, bytes, place)
      return `Edited ${shownPath(place.cwd, path)} ${count > 1 ? `in ${count} places` : `at line ${line}`}.`
    }),
})
