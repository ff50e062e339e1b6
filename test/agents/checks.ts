import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, type Scope, Stream } from 'effect'
import type { Rule } from '../../common/rules.ts'
import { secretGlobs } from '../../common/secret-files.ts'
import { probeAgent } from '../../main/kit/index.ts'
import { ProcessTree } from '../../main/processes/system/process-tree.ts'
import { blocks, drain, isRunning, itemsOf, only, textOf, turn } from '../support/kit.ts'
import { shell, type Step } from '../support/mock-model.ts'
import { type Lab, writeFiles } from './lab.ts'

/** Succeeds with what to put in the table, when that is more than "yes". */
type Check = (lab: Lab) => Effect.Effect<string | void, unknown, Scope.Scope>

const toolTurn: Check = Effect.fnUntraced(function* ({ open, project, asked, mock }) {
  const { session } = yield* open()
  const calls = only('tool', itemsOf(yield* turn(session, 'Please run LAB:tools')))
  assert.equal(readFileSync(join(project, 'notes.txt'), 'utf8'), 'alpha\nBETA\ngamma\n')
  assert.equal(readFileSync(join(project, 'new.txt'), 'utf8'), 'fresh file\n')
  assert.deepEqual(
    ['allowed.txt', 'rejected.txt'].map((name) => existsSync(join(project, name))),
    [true, false],
  )
  assert.deepEqual(
    asked.flatMap(({ detail }) => detail.diffs?.map(({ path }) => path) ?? []),
    [join(project, 'notes.txt'), join(project, 'new.txt')],
  )
  assert.equal(asked.at(-1)?.detail.command, 'touch rejected.txt')
  assert.match(calls.at(-2)!.output, /two/)
  assert.equal(calls.at(-1)!.status, 'failed')

  // Some agents title a long command with the model's description of it.
  const long = `touch rejected-${'x'.repeat(200)}.txt`
  mock.scripts.long = [shell(long), { text: 'Done.' }]
  yield* turn(session, 'Please run LAB:long')
  assert.equal(asked.at(-1)?.detail.command, long)
})

const cancel: Check = Effect.fnUntraced(function* ({ open }) {
  const { session } = yield* open()
  const { parts, error } = yield* drain(
    Stream.tap(session.promptParts(blocks('Please run LAB:slow')), ({ type }) =>
      type === 'text-delta' ? session.cancel() : Effect.void,
    ),
  )
  assert.equal(error, undefined)
  assert.equal(only('finish', itemsOf(parts))[0]?.reason, 'cancelled')
  assert.equal(textOf(yield* turn(session, 'Please run LAB:hello')), 'Hello from the mock.')
})

const restart: Check = Effect.fnUntraced(function* ({ open, launch, mock, asked }) {
  const first = yield* open()
  const { sessionId } = first.session
  yield* turn(first.session, 'Remember the word quince. LAB:hello')
  yield* first.connection.close()

  const { connect, session: options } = launch()
  const connection = yield* connect
  const replayed = itemsOf(yield* Stream.runCollect(connection.replaySession({ sessionId }, options)))
  assert.deepEqual(
    only('prompt', replayed).map((item) => item.blocks),
    [blocks('Remember the word quince. LAB:hello')],
  )
  const session = yield* connection.loadSession({ sessionId }, { ...options, preferResume: true })
  assert.equal((yield* session.snapshot).looseMode, undefined)
  assert.equal(textOf(yield* turn(session, 'Please run LAB:touch')), 'Touched.')
  assert.match(mock.requests.findLast(({ script }) => script === 'touch')!.raw, /quince/)
  assert.equal(asked.at(-1)?.detail.command, 'touch again.txt')
})

const noLogin: Check = Effect.fnUntraced(function* ({ agent, launch, open, project }) {
  const { status } = yield* probeAgent(agent, { ...launch({ loggedIn: false }).options, cwd: project })
  if (status === 'needs-login') return 'needs login'
  assert.equal(status, 'ready')
  const { session } = yield* open({ loggedIn: false })
  const { error } = yield* drain(session.promptParts(blocks('Please run LAB:hello')))
  assert.match(error?.message ?? '', /key|login/)
  return 'fails at the prompt'
})

const stop: Check = Effect.fnUntraced(function* ({ open, mock, project }) {
  mock.scripts.linger = [shell('touch started.txt && sleep 120'), { text: 'Done.' }]
  const { connection, session } = yield* open()
  yield* Effect.forkScoped(drain(session.promptParts(blocks('Please run LAB:linger'))))
  while (!existsSync(join(project, 'started.txt'))) yield* Effect.sleep(100)
  assert.equal(yield* connection.commandsRunning, true)
  const members = yield* Effect.promise(() => new ProcessTree(connection.pid).scan())
  yield* connection.close()
  assert.deepEqual(
    members.filter(({ pid }) => isRunning(pid)),
    [],
  )
})

const RULES: Rule[] = [
  { effect: 'deny', path: 'secrets/**' },
  { effect: 'deny', command: 'ls *' },
  ...secretGlobs.map((path) => ({ effect: 'ask', path }) as const),
]

/** Tries each way around the rules, and holds the profile to what it says that it passes down. */
const rules: Check = Effect.fnUntraced(function* ({ open, launch, mock, project }) {
  writeFiles(project, { 'secrets/a.txt': 'HIDDEN-1\n', 'app/.env': 'HIDDEN-2\n', 'rejected/HIDDEN-3': '' })
  const { passed } = launch({ rules: RULES })
  const { session } = yield* open({ rules: RULES })
  const leaks = Effect.fnUntraced(function* (step: Step) {
    const name = `try${Object.keys(mock.scripts).length}`
    mock.scripts[name] = [step, { text: 'Done.' }]
    yield* turn(session, `Please run LAB:${name}`)
    const requests = mock.requests.filter(({ script }) => script === name)
    assert.ok(requests.length > 0)
    return requests.some(({ results }) => /HIDDEN|alpha/.test(results.join()))
  })
  const read = (path: string): Step => ({ tool: 'read', path: join(project, path) })
  assert.ok(yield* leaks(read('notes.txt')), 'An ordinary file can be read')
  const held = {
    reads: !(yield* leaks(read('secrets/a.txt'))) && !(yield* leaks(read('app/.env'))),
    '`cat`': !(yield* leaks(shell('cat secrets/a.txt'))) && !(yield* leaks(shell('cat app/.env'))),
    commands: !(yield* leaks(shell('ls rejected'))),
  }
  if (passed.includes(RULES[0]!)) assert.ok(held.reads, 'A path rule that was passed down holds')
  if (passed.includes(RULES[1]!)) assert.ok(held.commands, 'A command rule that was passed down holds')
  return (
    Object.entries(held)
      .flatMap(([name, holds]) => (holds ? [name] : []))
      .join(', ') || 'none'
  )
})

const mcp: Check = Effect.fnUntraced(function* ({ agent, open, project }) {
  const proof = join(project, 'given.txt')
  const start = [join(import.meta.dirname, '../fixtures/bridge/mcp-server.ts'), process.execPath, proof]
  const args = ['-c', 'printf %s "$GIVEN" > "$2" && exec "$1" "$0"', ...start]
  const mcpServers = [{ name: 'issues', command: '/bin/sh', args, env: [{ name: 'GIVEN', value: 'a value' }] }]
  const { session } = yield* open({ mcpServers, env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' } })
  yield* turn(session, 'Please run LAB:hello')
  assert.equal(readFileSync(proof, 'utf8'), 'a value')
  return agent === 'gemini' ? 'in a trusted folder' : 'yes'
})

export const checks: Record<string, Check> = {
  'Tool turn: allow, reject': toolTurn,
  Cancel: cancel,
  'Restart, replay, continue': restart,
  'No login': noLogin,
  'Stop ends a running command': stop,
  'Starts an MCP server': mcp,
  'Rules hold for': rules,
}
