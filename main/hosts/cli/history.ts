import { statSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { Effect, Schema, Stream } from 'effect'
import { messageOf, WeftError } from '../../../common/errors.ts'
import { ExportFormat, type HistoryFilter, LARGEST_IMPORT } from '../../../common/history.ts'
import { exportSession, importFile, listSessions, reindex, search, tooLarge } from '../../history/index.ts'
import { importAgentSessions } from '../../sessions/index.ts'
import { Database } from '../../storage/database.ts'
import { type Command, parseArguments, print, printable, printJson, tell, UsageError, write } from './command.ts'

const DEFAULT_HITS = 100
const SELECTION = {
  json: { type: 'boolean' },
  agent: { type: 'string' },
  cwd: { type: 'string' },
  limit: { type: 'string' },
} as const

const usage = (message: string): Effect.Effect<never, UsageError> => Effect.fail(new UsageError({ message }))
const cell = (text: string): string => printable(text.replace(/\s+/g, ' '))
/** Local time, as 2026-01-31 14:05. */
const when = (at: number): string =>
  new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ')

const theOnly = (positionals: readonly string[], message: string): Effect.Effect<string, UsageError> =>
  positionals.length === 1 && positionals[0] ? Effect.succeed(positionals[0]) : usage(message)

const selection = Effect.fnUntraced(function* (args: readonly string[]) {
  const { values, positionals } = yield* parseArguments(args, SELECTION)
  if (values.limit !== undefined && !/^[1-9]\d{0,8}$/.test(values.limit)) {
    return yield* usage(`--limit takes a number from 1 up, not "${values.limit}"`)
  }
  const filter: HistoryFilter = { agent: values.agent, project: values.cwd && resolve(values.cwd) }
  return {
    filter,
    positionals,
    json: values.json,
    limit: values.limit === undefined ? undefined : Number(values.limit),
  }
})

const list: Command = Effect.fnUntraced(function* (args) {
  const { filter, positionals, json, limit = Number.MAX_SAFE_INTEGER } = yield* selection(args)
  if (positionals.length > 0) return yield* usage(`history list takes no argument, but got "${positionals[0]}"`)
  const sessions = yield* Database.use((database) => database.read((sql) => listSessions(sql, { filter, limit })))
  if (json) {
    const rows = sessions.map(({ id, title, agent, cwd, updatedAt, pinned, archived }) => ({
      id,
      title,
      agent,
      cwd,
      updatedAt: new Date(updatedAt).toISOString(),
      pinned,
      archived,
    }))
    return yield* printJson(rows)
  }
  if (sessions.length === 0) return yield* tell('There are no sessions.')
  const width = sessions.reduce((widest, { agent }) => Math.max(widest, agent.length), 0)
  const lines = sessions.map(
    ({ id, updatedAt, agent, title }) => `${id}  ${when(updatedAt)}  ${cell(agent).padEnd(width)}  ${cell(title)}`,
  )
  yield* print(lines.join('\n'))
})

/** People search for flags such as --force, so whatever is not one of our options belongs to the query. */
function withQueryLast(args: readonly string[]): string[] {
  const [options, query]: [string[], string[]] = [[], []]
  const rest = [...args]
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') query.push(...rest.splice(0))
    else if (/^--(agent|cwd|limit)$/.test(word)) options.push(word, ...rest.splice(0, 1))
    else if (/^--(json$|(agent|cwd|limit)=)/.test(word)) options.push(word)
    else query.push(word)
  }
  return query.length > 0 ? [...options, '--', ...query] : options
}

const searchAll: Command = Effect.fnUntraced(function* (args) {
  const { filter, positionals, json, limit = DEFAULT_HITS } = yield* selection(withQueryLast(args))
  if (positionals.length === 0) return yield* usage('history search needs a query')
  const request = { query: positionals.join(' '), filter, limit: limit + 1 }
  const found = (yield* Stream.runCollect(search(yield* Database, request))).flat()
  const hits = found.slice(0, limit).map(({ session, snippet, item, at }) => ({
    sessionId: session.id,
    snippet: snippet.text,
    title: session.title,
    item,
    at: new Date(at).toISOString(),
  }))
  if (json) yield* printJson(hits)
  else if (hits.length === 0) yield* tell('Nothing matches.')
  else
    yield* print(
      hits
        .map((hit) => `${hit.sessionId}  ${when(Date.parse(hit.at))}  ${cell(hit.title)}\n    ${cell(hit.snippet)}`)
        .join('\n'),
    )
  if (found.length > limit) yield* tell(`These are the newest ${limit} matches. Use --limit for more.`)
})

const exportOne: Command = Effect.fnUntraced(function* (args) {
  const { values, positionals } = yield* parseArguments(args, { format: { type: 'string', default: 'md' } })
  const id = yield* theOnly(positionals, 'history export needs one session id')
  if (!Schema.is(ExportFormat)(values.format))
    return yield* usage(`--format takes md, json or html, not "${values.format}"`)
  const shown = process.stdout.isTTY ? printable : (text: string) => text
  yield* Stream.runForEach(exportSession(id, values.format), (piece) => write(shown(piece)))
})

const readExport = (file: string): Effect.Effect<string, WeftError> =>
  Effect.try({
    try: () => {
      if (statSync(file).size > LARGEST_IMPORT) throw tooLarge(file)
      return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file))
    },
    catch: (error) =>
      error instanceof WeftError ? error : new WeftError({ message: `${file} cannot be read: ${messageOf(error)}` }),
  })

const importFromAgent = Effect.fnUntraced(function* (agent: string, cwd: string | undefined) {
  let failures = 0
  yield* Stream.runForEach(importAgentSessions(agent, cwd), ({ phase, found, imported, known, failed }) => {
    const done = imported + known + failed.length
    if (phase !== 'done')
      return Effect.sync(() => process.stderr.isTTY && process.stderr.write(`${done} of ${found}\r`))
    failures = failed.length
    return Effect.andThen(
      Effect.forEach(failed, ({ title, message }) => tell(`${cell(title)}: ${cell(message)}`)),
      print(`Imported ${imported} of ${found} sessions; ${known} already here, ${failures} failed.`),
    )
  })
  return failures > 0 ? 1 : 0
})

const importSessions: Command = Effect.fnUntraced(function* (args) {
  const { values, positionals } = yield* parseArguments(args, { agent: SELECTION.agent, cwd: SELECTION.cwd })
  if (values.agent !== undefined && positionals.length === 0) return yield* importFromAgent(values.agent, values.cwd)
  const file = yield* theOnly(
    Object.keys(values).length > 0 ? [] : positionals,
    'history import needs either one file or --agent ID',
  )
  yield* print(yield* importFile(file, yield* readExport(file)))
})

const SUBCOMMANDS = new Map<string, Command>([
  ['list', list],
  ['search', searchAll],
  ['export', exportOne],
  ['import', importSessions],
  ['reindex', () => Effect.andThen(Database.use(reindex), tell('The search index has been rebuilt.'))],
])

export const command: Command = ([name = '', ...args]) =>
  SUBCOMMANDS.get(name)?.(args) ?? usage(`history takes one of ${[...SUBCOMMANDS.keys()].join(', ')}`)
