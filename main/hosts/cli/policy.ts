import { Effect, Schema, Stream } from 'effect'
import { type AuditEntry, AuditFilter, Outcome, Probe } from '../../../common/approvals.ts'
import { Preset } from '../../../common/rules.ts'
import { Agents } from '../../agents/index.ts'
import { check, matchingEntries } from '../../policy/index.ts'
import { Database } from '../../storage/database.ts'
import { type Command, parseArguments, print, printable, printJson, tell, UsageError, write } from './command.ts'

const text = { type: 'string' } as const
const json = { type: 'boolean' } as const

const wrong = (message: string): UsageError => new UsageError({ message })

const checkCommand: Command = Effect.fnUntraced(function* (args) {
  const each = { ...text, multiple: true } as const
  const subjects = { command: each, read: each, edit: each, fetch: each }
  const { values, positionals } = yield* parseArguments(args, {
    ...subjects,
    agent: text,
    cwd: text,
    preset: text,
    json,
  })
  const { agent, preset, cwd = process.cwd() } = values
  const [probe, ...others] = Probe.fields.type.literals.flatMap((type) =>
    (values[type] ?? []).map((text) => ({ type, text })),
  )
  if (!probe || others.length > 0 || positionals.length > 0)
    return yield* wrong('policy check takes one of --command, --read, --edit and --fetch, with its value in quotes')
  if (preset !== undefined && !Schema.is(Preset)(preset))
    return yield* wrong(`--preset takes ${Preset.literals.join(', ')}, not "${preset}"`)

  // A mistyped id would silently leave out that agent's rules.
  if (agent !== undefined)
    yield* Effect.catch((yield* Agents).require(agent), ({ message }) => tell(printable(`weft: ${message}`)))

  const { effect, reason, rule, findings } = yield* check({ probe, cwd, agent, preset })
  if (values.json) return yield* printJson({ effect, reason, rule })
  const parts = findings.length > 1 ? findings.map((finding) => `  ${finding.effect.padEnd(5)} ${finding.reason}`) : []
  yield* print(printable([`${effect}: ${reason}`, ...parts].join('\n')))
})

const lineOf = ({ at, agent, outcome, by, subject, reason }: AuditEntry): string =>
  printable(
    [new Date(at).toISOString(), agent, by ? `${outcome} by ${by}` : outcome, subject, reason]
      .map((field) => field.replace(/\s+/g, ' '))
      .join('\t'),
  )

const logCommand: Command = Effect.fnUntraced(function* (args) {
  const { values, positionals } = yield* parseArguments(args, { agent: text, session: text, outcome: text, json })
  const filter = {
    agent: values.agent,
    sessionId: values.session,
    outcome: values.outcome,
    text: positionals.join(' '),
  }
  if (!Schema.is(AuditFilter)(filter)) return yield* wrong(`--outcome takes ${Outcome.literals.join(', ')}`)

  const batches = matchingEntries(yield* Database, filter)
  if (!values.json) return yield* Stream.runForEach(batches, (entries) => print(entries.map(lineOf).join('\n')))
  yield* write('[')
  yield* Stream.runForEach(Stream.zipWithIndex(batches), ([entries, index]) =>
    write((index > 0 ? ',\n' : '') + entries.map((entry) => JSON.stringify(entry)).join(',\n')),
  )
  yield* print(']')
})

export const command: Command = ([name, ...args]) => {
  if (name === 'check') return checkCommand(args)
  return name === 'log' ? logCommand(args) : Effect.fail(wrong('policy takes check or log'))
}
