import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { Effect } from 'effect'
import type { LineAuthor } from '../../../common/blame.ts'
import { WeftError } from '../../../common/errors.ts'
import { oneLine } from '../../../common/one-line.ts'
import { blameFile } from '../../blame/index.ts'
import { type Command, parseArguments, print, printable, printJson, UsageError } from './command.ts'

const NOBODY = { sessionId: null, item: null, agent: null, prompt: null, at: null }
const PROMPT_WIDTH = 32

const day = (at: number): string => new Date(at).toLocaleDateString('sv')

function label({ sessionId, agent, at, prompt }: LineAuthor): string {
  return `${sessionId.slice(0, 8)} ${day(at)} ${agent}: ${oneLine(prompt).slice(0, PROMPT_WIDTH)}`
}

export const command: Command = Effect.fnUntraced(function* (args) {
  const { values, positionals } = yield* parseArguments(args, { json: { type: 'boolean' } })
  const [named, ...extra] = positionals
  if (named === undefined || extra.length > 0)
    return yield* new UsageError({ message: 'Use `weft blame FILE[:LINE]`.' })
  // A file's own name may end in a colon and digits.
  const [, file = named, only] = (!existsSync(named) && /^(.+):(\d+)$/.exec(named)) || []

  const { authors, lines, text } = yield* blameFile(resolve(file))
  const all = lines.map((author, at) => ({ line: at + 1, author: author === null ? undefined : authors[author] }))
  const rows = all.filter(({ line }) => only === undefined || line === Number(only))
  if (only !== undefined && rows.length === 0)
    return yield* new WeftError({ message: `${file} has no line ${only}. It has ${all.length}.` })
  if (values.json) return yield* printJson(rows.map(({ line, author }) => ({ line, ...(author ?? NOBODY) })))

  const source = text.split(/\r?\n/)
  const labels = rows.map(({ author }) => (author ? label(author) : ''))
  const width = labels.reduce((most, { length }) => Math.max(most, length), 0)
  const digits = String(all.length).length
  const table = rows.map(
    ({ line }, at) => `${labels[at]?.padEnd(width)} ${String(line).padStart(digits)}  ${source[line - 1]}`,
  )
  yield* print(printable(table.join('\n')))
  if (only !== undefined && rows[0]?.author)
    yield* print(printable(`\nSession ${rows[0].author.sessionId}:\n${rows[0].author.prompt}`))
})
