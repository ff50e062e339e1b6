import { readFileSync, statSync } from 'node:fs'
import { createContext, Script } from 'node:vm'
import * as z from 'zod'
import { absolutePath, defineTool, shownPath } from './define.ts'
import { cutLine, isBinary, RESULT_LIMIT } from './limits.ts'
import { walk } from './walk.ts'

const MAX_MATCHES = 200
const MAX_FILE_BYTES = 16 * 1024 * 1024
const BATCH_BYTES = 1024 * 1024
const LINE_LIMIT = 400
const PATTERN_TIMEOUT_MS = 2000

const call = new Script('work()')
let sandbox: { work?: () => void } | undefined

/** A pattern can backtrack for hours, and would stop every session of this process. Only `vm` can interrupt it. */
function withTimeLimit(work: () => void): void {
  sandbox ??= createContext({})
  sandbox.work = work
  try {
    call.runInContext(sandbox, { timeout: PATTERN_TIMEOUT_MS })
  } catch (cause) {
    throw new Error('The pattern takes too long to match. Make it simpler.', { cause })
  } finally {
    sandbox.work = undefined
  }
}

function readText(path: string): string | undefined {
  try {
    const stats = statSync(path)
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return undefined
    const bytes = readFileSync(path)
    return isBinary(bytes) ? undefined : new TextDecoder().decode(bytes)
  } catch {
    return undefined
  }
}

/** Texts in groups, since each call under a time limit costs a thread. */
async function* batchesOf(files: AsyncIterable<string>, onSkip: () => void): AsyncGenerator<[string, string][]> {
  let batch: [string, string][] = []
  let size = 0
  for await (const path of files) {
    const text = readText(path)
    if (text === undefined) onSkip()
    else batch.push([path, text])
    if ((size += text?.length ?? 0) < BATCH_BYTES) continue
    yield batch
    ;[batch, size] = [[], 0]
  }
  yield batch
}

export const grep = defineTool({
  name: 'grep',
  description:
    'Finds the lines that match a JavaScript regular expression, as path:line:text. It leaves out what .gitignore does.',
  input: z.object({
    pattern: z.string().min(1),
    path: z.string().optional().describe('The file or folder to search. The working folder unless given.'),
    glob: z.string().optional().describe('Only files that match, such as *.ts.'),
    ignore_case: z.boolean().optional(),
  }),
  describe: ({ pattern, path }, { cwd }) => ({
    kind: 'search',
    title: `Search for ${pattern}`,
    locations: [{ path: absolutePath(cwd, path) }],
  }),
  async run(input, place, { cancelSignal }) {
    const pattern = new RegExp(input.pattern, input.ignore_case ? 'i' : '')
    const tree = walk(absolutePath(place.cwd, input.path), input.glob, place, cancelSignal)
    let [found, count, skipped] = ['', 0, 0]
    let isCut = false

    function search(path: string, text: string): void {
      for (const [index, line] of text.split(/\r?\n/).entries()) {
        if (!pattern.test(line)) continue
        if ((isCut ||= count++ === MAX_MATCHES || found.length > RESULT_LIMIT)) return
        found += `${shownPath(place.cwd, path)}:${index + 1}:${cutLine(line, LINE_LIMIT)}\n`
      }
    }

    for await (const batch of batchesOf(tree.files, () => skipped++)) {
      withTimeLimit(() => batch.forEach(([path, text]) => isCut || search(path, text)))
      if (isCut) return `${found}[Cut: there are more matches. Narrow the pattern or the path.]`
    }
    const skippedNote = skipped ? `\n[Binary, very large or unreadable files that were skipped: ${skipped}]` : ''
    return (found.trimEnd() || 'No line matches.') + skippedNote + tree.hiddenNote()
  },
})
