// The wire traffic of the six real agents on a mock model, played through the kit and the fold.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, Stream } from 'effect'
import { describe, expect } from 'vitest'
import type { TranscriptItem } from '../../../common/transcript/index.ts'
import {
  type AcpSessionHandle,
  connectAgent,
  type PermissionCallback,
  type PermissionRequest,
} from '../../../main/kit/index.ts'
import { allow, blocks, drain, itemsOf, only, textOf, turn } from '../../support/kit.ts'
import { it } from './setup.ts'

const SLOW = `node -e "console.log('one');setTimeout(()=>console.log('two'),1500)" && touch allowed.txt`
const NO_FILE = "ls: cannot access 'no-such-file': No such file or directory"

/** What each agent's transcript lacks or has of its own. All else is the same for the six. */
const agents = {
  claude: { names: ['Read', 'Edit', 'Write', 'Bash'], read: '1\talpha\n2\tbeta\n3\tgamma', goesOn: true },
  codex: {
    names: ['exec_command', 'apply_patch', 'apply_patch', 'exec_command'],
    slowOutput: 'two',
    listsAsRead: true,
    ends: 'cancelled',
  },
  gemini: {
    names: ['read_file', 'replace', 'write_file', 'run_shell_command'],
    read: '',
    goesOn: true,
    noExitCode: true,
  },
  qwen: { names: ['read_file', 'edit', 'write_file', 'run_shell_command'] },
  opencode: { names: ['read', 'edit', 'write', 'bash'], asksToList: true },
  copilot: { names: ['view', 'edit', 'create', 'bash'], asksToList: true },
} as Record<string, Record<string, any>>

const recording = (agent: string, scenario: string) =>
  join(import.meta.dirname, '../../fixtures/kit', `${agent}.${scenario}.jsonl`)

const play = (agent: string, scenario: string, cwd: string, onPermission?: PermissionCallback, changes = {}) =>
  connectAgent(agent, {
    cwd,
    env: {},
    onPermission,
    providers: [
      {
        agent,
        command: process.execPath,
        args: [join(import.meta.dirname, 'recorded-agent.ts'), recording(agent, scenario)],
        ...changes,
      },
    ],
  })

const project = { cwd: '/project' }
const outline = (items: readonly TranscriptItem[]) =>
  items.map((item) => {
    if (item.type === 'tool') return `${item.detail.kind} ${item.status}`
    return item.type === 'text' ? item.text : item.type
  })
const toolsOutline = (expected: Record<string, any>) => [
  'Let me look at the notes.',
  'read completed',
  'Now an edit.',
  'edit completed',
  'edit completed',
  expected.listsAsRead ? 'read completed' : 'execute completed',
  'execute completed',
  'execute failed',
  ...(expected.goesOn ? ['All steps are **done**.'] : []),
  'finish',
]

describe.each(Object.entries(agents))('%s', (agent, expected) => {
  it('reads, edits, writes and runs, then meets a failing command and a failing model', function* (dir) {
    const asked: PermissionRequest['toolCall']['detail'][] = []
    const connection = yield* play(agent, 'turns', dir, (request) => {
      asked.push(request.toolCall.detail)
      return request.toolCall.detail.command === 'touch rejected.txt' ? Effect.undefined : allow(request)
    })
    const session = yield* connection.newSession(project)
    const { controls, looseMode } = yield* session.snapshot
    expect(controls.options!.filter(({ category }) => category === 'mode')).toHaveLength(1)
    expect(looseMode).toBeUndefined()

    const items = itemsOf(yield* turn(session, 'tools'))
    expect(outline(items)).toEqual(['reasoning', ...toolsOutline(expected)])
    expect(items[0]).toMatchObject({ text: expect.stringContaining('I should read the notes first.'), done: true })
    expect(items.at(-1)).toMatchObject({
      reason: expected.ends ?? 'end_turn',
      usage: { totalTokens: expect.any(Number) },
    })
    const [read, edit, write, list, slow, rejected] = only('tool', items)
    expect([read, edit, write, slow].map((call) => call!.name)).toEqual(expected.names)
    expect(read!.detail.locations).toMatchObject([{ path: '/project/notes.txt' }])
    expect(read!.output.trim()).toBe(expected.read ?? 'alpha\nbeta\ngamma')
    const changed = {
      path: '/project/notes.txt',
      oldText: expect.stringContaining('beta'),
      newText: expect.stringContaining('BETA'),
    }
    const created = { path: '/project/new.txt', oldText: null, newText: 'fresh file\n' }
    expect([edit!.detail.diffs, write!.detail.diffs]).toEqual([[changed], [created]])
    expect(list!.output).toMatch(/^new\.txt\s+notes\.txt\n?$/)
    expect([slow!.detail.command, slow!.output.trim(), rejected!.detail.command]).toEqual([
      SLOW,
      expected.slowOutput ?? 'one\ntwo',
      'touch rejected.txt',
    ])
    const commands = [...(expected.asksToList ? ['ls'] : []), SLOW, 'touch rejected.txt']
    expect(asked).toMatchObject([
      { diffs: [changed] },
      { diffs: [created] },
      ...commands.map((command) => ({ command })),
    ])

    const failing = itemsOf(yield* turn(session, 'fail'))
    const [failed] = only('tool', failing)
    expect([failed!.output.trim(), failed!.exitCode, failed!.status]).toEqual(
      expected.noExitCode ? [NO_FILE, undefined, 'completed'] : [NO_FILE, 2, 'failed'],
    )
    expect(only('finish', failing)[0]!.usage!.totalTokens).toBe(agent === 'opencode' ? 120 : 240)

    const { parts, error } = yield* drain(session.promptParts(blocks('error')))
    const [finish] = only('finish', itemsOf(parts))
    expect(finish?.reason ?? error?._tag).toMatch(/^(error|AcpRequestFailed)$/)
    expect((error ?? finish?.failure)?.message).toMatch(/^[^{]*mock: scripted failure/)
    expect(textOf(parts)).toBe('')
  })

  it('is cancelled in its text, in a request and in a command, and then answers', function* (dir) {
    let onRequest: PermissionCallback = allow
    const session: AcpSessionHandle = yield* (yield* play(agent, 'cancel', dir, (request) =>
      onRequest(request),
    )).newSession(project)
    const cancelAtText = Stream.tap(session.promptParts(blocks('slow')), ({ type }) =>
      type === 'text-start' ? session.cancel() : Effect.void,
    )
    expect(itemsOf(yield* Stream.runCollect(cancelAtText))).toMatchObject([
      { text: expect.stringMatching(/^tick0 /), done: true },
      { reason: 'cancelled' },
    ])

    const stopped = [{ status: 'cancelled', detail: { kind: 'execute' } }, { reason: 'cancelled' }]
    onRequest = () => Effect.as(session.cancel(), undefined)
    expect(itemsOf(yield* turn(session, 'touch'))).toMatchObject(stopped)

    const cancelSoon = Effect.forkDetach(Effect.andThen(Effect.sleep(1), session.cancel()))
    onRequest = (request) => Effect.andThen(cancelSoon, allow(request))
    // Codex runs this command unasked, in its sandbox.
    const running = Stream.tap(session.promptParts(blocks('sleep')), ({ type }) =>
      agent === 'codex' && type === 'tool-input-start' ? cancelSoon : Effect.void,
    )
    expect(itemsOf(yield* Stream.runCollect(running))).toMatchObject(stopped)
    expect(textOf(yield* turn(session, 'hello'))).toBe('Hello from the mock.')
  })

  it('replays two turns with only the true prompts', function* (dir) {
    const sessionId = /"session\/load".*?"sessionId":"(.+?)"/.exec(readFileSync(recording(agent, 'load'), 'utf8'))![1]!
    const connection = yield* play(agent, 'load', dir)
    const items = itemsOf(yield* Stream.runCollect(connection.replaySession({ sessionId }, project)))
    const tools = toolsOutline(expected)
    // In this run Qwen Code reported the slow command as ended by a signal.
    if (agent === 'qwen') tools[6] = 'execute failed'
    expect(outline(items.filter(({ type }) => type !== 'reasoning'))).toEqual([
      'prompt',
      ...tools,
      'prompt',
      'Hello from the mock.',
      'finish',
    ])
    expect(only('prompt', items).map((item) => item.blocks)).toEqual([
      blocks('Please run LAB:tools'),
      blocks('Please run LAB:hello'),
    ])
    const [, edit, , , slow] = only('tool', items)
    expect(edit!.detail.diffs).toMatchObject([{ path: '/project/notes.txt' }])
    expect([slow!.detail.command, slow!.output.trim()]).toEqual(
      agent === 'gemini' ? [undefined, ''] : [SLOW, 'one\ntwo'],
    )
  })

  it('says that it has no login', function* (dir) {
    // No mode was set in these runs.
    const connection = yield* play(agent, 'no-login', dir, undefined, { askingModes: [] })
    const error = yield* Effect.flip(
      Effect.flatMap(connection.newSession(project), (session) => turn(session, 'hello')),
    )
    expect(error).toMatchObject(
      agent === 'opencode' ? { message: 'mock: bad or missing key' } : { _tag: 'AuthRequired' },
    )
  })
})
