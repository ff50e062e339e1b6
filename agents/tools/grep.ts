import * as z from 'zod'
import { absolutePath, defineTool } from './define.ts'
import { RESULT_LIMIT } from './limits.ts'
import { searchIn } from './search.ts'

const MAX_MATCHES = 200
const MAX_CONTEXT = 50

const FORMAT = ['--null', '--with-filename', '--line-number', '--no-heading', '--no-context-separator']
const LIMITS = ['--max-columns=400', '--max-columns-preview', '--max-filesize=16M']

export const grep = defineTool({
  name: 'grep',
  description:
    'Finds the lines that match a regular expression, with ripgrep, as path:line:text. It skips binary, git-ignored and protected files.',
  input: z.object({
    pattern: z.string().min(1),
    path: z
      .string()
      .optional()
      .describe('The file or folder to search, even an ignored one. The working folder unless given.'),
    glob: z
      .string()
      .optional()
      .describe('Only files that match, such as *.ts or src/**/*.{c,h}. A leading ! excludes.'),
    ignore_case: z.boolean().optional(),
    context: z.number().min(0).optional().describe('How many lines to show before and after each match.'),
    files_only: z.boolean().optional().describe('Lists only the files that match.'),
  }),
  describe: ({ pattern, path }, { cwd }) => ({
    kind: 'search',
    title: `Search for ${pattern}`,
    locations: [{ path: absolutePath(cwd, path) }],
  }),
  async run({ pattern, path, glob, ignore_case, context = 0, files_only }, place, { cancelSignal }) {
    const search = await searchIn(absolutePath(place.cwd, path), glob, place, cancelSignal)
    const options = [
      ...(files_only ? ['--max-count=1'] : [`--context=${Math.min(Math.trunc(context), MAX_CONTEXT)}`]),
      ...(ignore_case ? ['--ignore-case'] : []),
      ...(pattern.includes('\n') || /(^|[^\\^])\\n/.test(pattern) ? ['--multiline'] : []),
      // The second engine has look-around and back-references.
      '--engine=auto',
      '--crlf',
      `--regexp=${pattern}`,
    ]
    // With lines around the matches, the path on each of them would be half of the result.
    const isGrouped = files_only || context >= 1
    const found = new Map<string, string[]>()
    let current: { file: string; shown?: string } | undefined
    let [matches, length, isCut] = [0, 0, false]

    const note = await search.run([...FORMAT, ...LIMITS, ...options], '\n', (record) => {
      // The file, NUL, the line's number, and ":" for a match or "-" for a line around one. Anything else is a remark.
      const [, file, number, mark, text = ''] = /^([^\0]+)\0(\d+)([:-])(.*?)\r?$/s.exec(record) ?? []
      if (!file) return true
      if (file !== current?.file) current = { file, shown: search.shown(file) }
      if (!current.shown) return true
      isCut = (mark === ':' && ++matches > MAX_MATCHES) || length > RESULT_LIMIT
      if (isCut) return false
      const lines = found.get(current.shown) ?? (isGrouped ? [current.shown] : [])
      found.set(current.shown, lines)
      if (!files_only) lines.push(`${isGrouped ? '' : `${current.shown}:`}${number}${mark}${text}`)
      length += lines.at(-1)?.length ?? 0
      return true
    })

    const lines = [...found.keys()].sort().flatMap((file) => found.get(file) ?? [])
    if (isCut) lines.push('[Cut: there are more matches. Narrow the pattern or the path, or set files_only.]')
    return (lines.join('\n') || 'No line matches.') + note
  },
})
