import picomatch from 'picomatch'
import * as z from 'zod'
import { absolutePath, defineTool } from './define.ts'
import { searchIn } from './search.ts'

const MAX_FILES = 500

const input = z.object({
  pattern: z.string().min(1).describe('Such as src/**/*.ts. Without a slash it matches names at any depth.'),
  path: z.string().optional().describe('The folder to search. The working folder unless given.'),
})

/** A pattern that leaves the folder moves the search, and the place that the user is asked about with it. */
function searchOf(cwd: string, { pattern, path }: z.infer<typeof input>): { folder: string; glob: string } {
  const folder = absolutePath(cwd, path)
  if (!/^(\/|~\/|\.\.\/|[a-z]:\/)/i.test(pattern)) return { folder, glob: pattern }
  const { base, glob } = picomatch.scan(pattern)
  return { folder: absolutePath(folder, base), glob: glob ? `./${glob}` : '**' }
}

export const glob = defineTool({
  name: 'glob',
  description: 'Lists the files whose path matches a pattern. It skips git-ignored and protected files.',
  input,
  describe: (search, { cwd }) => ({
    kind: 'search',
    title: `Find ${search.pattern}`,
    locations: [{ path: searchOf(cwd, search).folder }],
  }),
  async run(wanted, place, { cancelSignal }) {
    const { folder, glob } = searchOf(place.cwd, wanted)
    const search = await searchIn(folder, glob, place, cancelSignal)
    const files: string[] = []
    const note = await search.run(['--files', '--null'], '\0', (file) => files.push(file) > 0)
    const found: string[] = []
    for (const file of files.sort()) {
      const shown = search.shown(file)
      if (!shown) continue
      if (found.length === MAX_FILES) return `${found.join('\n')}\n[Cut at ${MAX_FILES} files. Narrow the pattern.]`
      found.push(shown)
    }
    return (found.join('\n') || 'No file matches.') + note
  },
})
