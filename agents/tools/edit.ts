import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'
import * as z from 'zod'
import { absolutePath, defineTool, pathArgument, shownPath } from './define.ts'
import { changedLines, nearestMatch } from './excerpts.ts'
import { alone, isBinary, readToChange, readToPreview, save, textOf } from './files.ts'
import { NoMatch, type Replacement, replaceText } from './replace-text.ts'

/** Up to this size a diff holds the whole file, so that a client can show true line numbers and context. */
const PREVIEW_LIMIT = 64 * 1024

const replacement = z.object({
  old_string: z.string().min(1),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
})

const input = z.object({
  path: pathArgument,
  ...replacement.partial().shape,
  edits: z.array(replacement).optional().describe('In place of the three above: several, made in order. All or none.'),
})

function replacementsOf({ old_string, new_string, replace_all, edits = [] }: z.infer<typeof input>): Replacement[] {
  if (old_string !== undefined && new_string !== undefined) return [{ old_string, new_string, replace_all }, ...edits]
  if (old_string !== undefined || edits.length === 0) throw new Error('Give old_string and new_string, or edits.')
  return edits
}

/** A UTF-16 file is edited as UTF-8, and turned back. Any other is edited as the bytes that it has. */
function editable(content: Buffer): { bytes: Buffer; restore(this: void, edited: Buffer): Buffer } {
  const encoding = getBOMEncoding(content)
  if (!encoding?.startsWith('utf-16')) return { bytes: content, restore: (edited) => edited }
  return {
    bytes: Buffer.from(new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(content)),
    restore(edited) {
      const bytes = Buffer.from(edited.toString(), 'utf16le')
      return encoding === 'utf-16be' ? bytes.swap16() : bytes
    },
  }
}

/** `mayQuote` is false for a file whose content the model must not learn from a failure. */
function applyAll(
  content: Buffer,
  changes: Replacement[],
  mayQuote: boolean,
): { bytes: Buffer; count: number; line?: number } {
  const file = editable(content)
  let { bytes } = file
  let count = 0
  let line: number | undefined
  for (const [index, change] of changes.entries()) {
    try {
      const result = replaceText(bytes, change)
      bytes = result.bytes
      count += result.count
      line ??= result.line
    } catch (cause) {
      const which = changes.length > 1 ? `Nothing was changed. Edit ${index + 1} of ${changes.length} failed: ` : ''
      const nearest = mayQuote && cause instanceof NoMatch && nearestMatch(textOf(bytes), change.old_string)
      throw new Error(`${which}${(cause as Error).message} ${nearest || ''}`.trimEnd(), { cause })
    }
  }
  return { bytes: file.restore(bytes), count, line }
}

function preview(
  content: Buffer | undefined,
  changes: Replacement[],
): { diffs: { oldText: string; newText: string }[]; line?: number } {
  try {
    if (content) {
      const { bytes, line } = applyAll(content, changes, false)
      return { diffs: [{ oldText: textOf(content), newText: textOf(bytes) }], line }
    }
  } catch {
    // Why the text does not match is told only once the call is allowed: it says something about the file.
  }
  return { diffs: changes.map((change) => ({ oldText: change.old_string, newText: change.new_string })) }
}

export const edit = defineTool({
  name: 'edit',
  description:
    'Replaces text in a file, and shows the changed lines. old_string must occur exactly once, whitespace included, unless replace_all is set. If something else has changed the file since you read it, such as a command or a merge, read it again first.',
  input,
  async describe(call, place) {
    const path = absolutePath(place.cwd, call.path)
    const changes = replacementsOf(call)
    const { diffs, line } = preview(await readToPreview(path, PREVIEW_LIMIT, place), changes)
    return {
      kind: 'edit',
      title: `Edit ${shownPath(place.cwd, path)}`,
      locations: [{ path, line }],
      content: diffs.map((texts) => ({ type: 'diff', path, ...texts })),
    }
  },
  run: (call, place) =>
    alone(async () => {
      const path = absolutePath(place.cwd, call.path)
      const content = await readToChange(path, place)
      if (isBinary(content)) throw new Error(`${path} is not a text file.`)
      const mayQuote = !place.isHidden(path)
      const { bytes, count, line } = applyAll(content, replacementsOf(call), mayQuote)
      await save(path, bytes, place)
      const summary = `Edited ${shownPath(place.cwd, path)} ${count > 1 ? `in ${count} places` : `at line ${line}`}.`
      return mayQuote ? `${summary}\n${changedLines(textOf(content), textOf(bytes))}`.trimEnd() : summary
    }),
})
