import { createInterface } from 'node:readline/promises'
import spawn from 'cross-spawn'
import { Effect } from 'effect'
import type { AgentInfo, LoginMethod } from '../../../common/agents.ts'
import { WeftError } from '../../../common/errors.ts'
import { Agents, Statuses } from '../../agents/index.ts'
import {
  checkAgent,
  CHECKS_AT_ONCE,
  installAgent,
  logIn,
  type LoginHost,
  uninstallAgent,
} from '../../agents/setup/index.ts'
import { explainNotStarted, notStarted, Processes } from '../../processes/index.ts'
import { type Command, parseArguments, print, printable, printJson, tell, UsageError } from './command.ts'

const thisTerminal: LoginHost = {
  show: (text) => process.stderr.write(printable(text)),
  inTerminal: Effect.fnUntraced(function* (plan) {
    const start = yield* (yield* Processes).prepare(plan, ({ command, args, cwd, env }) =>
      spawn(command, args, { cwd, env, stdio: 'inherit' }),
    )
    return yield* Effect.callback<number | null, WeftError>((resume) => {
      start()
        .on('error', (error) => resume(Effect.fail(explainNotStarted(notStarted(plan, error)))))
        .on('exit', (status) => resume(Effect.succeed(status)))
    })
  }, Effect.scoped),
}

const infoOf = Effect.fnUntraced(function* (id: string) {
  yield* (yield* Agents).require(id)
  return (yield* (yield* Statuses).list).filter((agent) => agent.id === id)
})

function noteOn({ id, status, problem, version, account, command, verified, ...agent }: AgentInfo): string {
  const missing = agent.package ? `weft agents install ${id}` : `${command} is not on the PATH`
  const note = status === 'missing' ? missing : (problem ?? [version, account].filter(Boolean).join(', '))
  return verified ? note : `${note} (unverified)`.trim()
}

function table(agents: readonly AgentInfo[]): string {
  const rows = agents.map((agent) => [agent.id, agent.name, agent.status.replace('-', ' '), noteOn(agent)])
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0))
  const lines = rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(width(column)))
      .join('  ')
      .trimEnd(),
  )
  return printable(lines.join('\n'))
}

const list = Effect.fnUntraced(function* (json: boolean) {
  const statuses = yield* Statuses
  const found = (yield* statuses.list).filter(({ status }) => status === 'found')
  yield* Effect.forEach(found, ({ id }) => checkAgent(id), { concurrency: CHECKS_AT_ONCE })
  const agents = yield* statuses.list
  yield* json ? printJson(agents) : print(table(agents))
})

const chooseMethod = Effect.fnUntraced(function* (id: string) {
  yield* checkAgent(id)
  const [agent] = yield* infoOf(id)
  const [first, ...others] = agent?.logins ?? []
  if (!agent || !first) {
    const message = agent?.status === 'needs-login' ? undefined : agent?.problem
    return yield* new WeftError({ message: message ?? `${id} offers no login through Weft.`, detail: agent?.detail })
  }
  if (others.length === 0) return first.id

  const describe = ({ id, name }: LoginMethod, index: number): string => `  ${index + 1}. ${name} (${id})`
  const menu = printable(agent.logins.map(describe).join('\n'))
  if (!process.stdin.isTTY) return yield* new UsageError({ message: `Name a method with --method:\n${menu}` })
  const prompt = createInterface({ input: process.stdin, output: process.stderr, terminal: false })
  const answer = yield* Effect.promise(() => prompt.question(`${menu}\nLog in with [1]: `)).pipe(
    Effect.ensuring(Effect.sync(() => prompt.close())),
  )
  return agent.logins[Number(answer || 1) - 1]?.id ?? answer
})

const logInHere = Effect.fnUntraced(function* (id: string, method: string) {
  const { lasting } = yield* logIn(id, method, thisTerminal)
  const message = `${id} forgets this login when it exits. Log in from Settings > Agents, where it holds until Weft quits.`
  if (!lasting) yield* new WeftError({ message })
})

export const command: Command = Effect.fnUntraced(function* (args) {
  const { values, positionals } = yield* parseArguments(args, { json: { type: 'boolean' }, method: { type: 'string' } })
  const [action, id, ...extra] = positionals
  if (action === undefined) return yield* list(values.json ?? false)
  if (id === undefined || extra.length > 0 || !['install', 'uninstall', 'login'].includes(action))
    return yield* new UsageError({ message: 'Use `weft agents`, or `weft agents install|uninstall|login ID`.' })

  if (action === 'install') yield* installAgent(id, (message) => Effect.runSync(tell(message)))
  else if (action === 'uninstall') yield* uninstallAgent(id)
  else yield* logInHere(id, values.method ?? (yield* chooseMethod(id)))
  const agents = yield* infoOf(id)
  yield* values.json ? printJson(agents[0]) : print(table(agents))
  return agents[0]?.status === 'failed' ? 1 : 0
})
