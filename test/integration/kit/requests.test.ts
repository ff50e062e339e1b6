import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Deferred, Effect, Fiber, Stream } from 'effect'
import { describe, expect } from 'vitest'
import type {
  AgentPart,
  PermissionCallback,
  PermissionDecision,
  PermissionRequest,
  QuestionRequest,
} from '../../../main/kit/index.ts'
import { allow, blocks, itemsOf, only, textOf } from '../../support/kit.ts'
import { script, type Step } from '../../support/scripted-agent.ts'
import { connect, it, open, report, run, until } from './setup.ts'

const bare: Step = { permission: { toolCallId: 'a', title: 'Anything' } }
const answersIn = (parts: readonly AgentPart[]) =>
  textOf(parts)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

/** A callback that waits for the test to answer. */
function inbox() {
  const waiting: { request: PermissionRequest; answer: (decision?: PermissionDecision) => void; interrupted?: true }[] =
    []
  const onPermission: PermissionCallback = (request) => {
    const decision = Deferred.makeUnsafe<PermissionDecision | undefined>()
    const entry: (typeof waiting)[number] = {
      request,
      answer: (given) => Deferred.doneUnsafe(decision, Effect.succeed(given)),
    }
    waiting.push(entry)
    return Effect.onInterrupt(Deferred.await(decision), () => Effect.sync(() => (entry.interrupted = true)))
  }
  return { waiting, onPermission }
}

describe('a permission request', () => {
  it('carries the merged call and the one-time options, and the answer takes effect', function* (dir) {
    const requests: PermissionRequest[] = []
    const connection = yield* connect(
      dir,
      {},
      { onPermission: (request) => (requests.push(request) === 1 ? allow(request) : Effect.undefined) },
    )
    const session = yield* connection.newSession({ sessionKey: 'key' })
    const parts = yield* run(session, { write: 'a.txt', content: 'new', id: 'w' }, { run: 'touch b.txt' })
    const path = join(dir, 'a.txt')
    expect(requests[0]).toMatchObject({
      sessionId: session.sessionId,
      sessionKey: 'key',
      allowOptionId: 'allow',
      rejectOptionId: 'reject',
    })
    expect(requests[0]!.toolCall).toEqual({
      callId: 'w',
      toolName: 'write_file',
      title: 'Write a.txt',
      kind: 'edit',
      rawInput: { path, content: 'new' },
      detail: { kind: 'edit', locations: [{ path }], diffs: [{ path, oldText: null, newText: 'new' }] },
    })
    expect([readFileSync(path, 'utf8'), existsSync(join(dir, 'b.txt'))]).toEqual(['new', false])
    expect(itemsOf(parts)).toMatchObject([{ status: 'completed' }, { status: 'failed' }, {}])
  })

  it('is denied by anything but one of its options', function* (dir) {
    const connection = yield* connect(dir)
    const answerWith = Effect.fnUntraced(function* (onPermission: PermissionCallback | undefined, step = bare) {
      return textOf(yield* run(yield* connection.newSession({ onPermission }), step))
    })
    const throwing = () => {
      throw new Error('thrown')
    }
    const denials = [
      undefined,
      () => Effect.undefined,
      () => Effect.succeed({ optionId: 'unheard-of' }),
      () => Effect.fail('no'),
      () => Effect.die('no'),
      throwing,
    ]
    for (const denial of denials) expect(yield* answerWith(denial)).toBe('permission: reject\n')
    expect(yield* answerWith(() => Effect.succeed({ outcome: 'cancelled' }))).toBe('permission: cancelled\n')
    const lasting = [
      { optionId: 'yes', name: 'Yes', kind: 'allow_always' },
      { optionId: 'never', name: 'Never', kind: 'reject_always' },
    ]
    expect(yield* answerWith(allow, { ...bare, options: lasting })).toBe('permission: cancelled\n')
  })

  it('shows a call that was never announced first, and outlasts a status update', function* (dir) {
    const parts: AgentPart[] = []
    const { waiting, onPermission } = inbox()
    let seenFirst: string[] = []
    const { session } = yield* open(
      dir,
      {},
      { onPermission: (request) => ((seenFirst = parts.map(({ type }) => type)), onPermission(request)) },
    )
    const progress: Step[] = [
      { waitForFile: 'go' },
      { update: { sessionUpdate: 'tool_call_update', toolCallId: 'a', status: 'completed' } },
    ]
    const stream = session.promptParts(blocks(script({ together: [[bare], progress] })))
    const fiber = yield* Effect.forkScoped(Stream.runForEach(stream, (part) => Effect.sync(() => parts.push(part))))
    yield* until(() => waiting.length === 1)
    expect(seenFirst).toEqual(['tool-input-start', 'tool-input-available'])
    writeFileSync(join(dir, 'go'), '')
    yield* until(() => parts.length === 3)
    waiting[0]!.answer({ optionId: 'allow' })
    yield* Fiber.join(fiber)
    expect(textOf(parts)).toBe('permission: allow\n')
  })

  it('gets its own answer among others with the same call id', function* (dir) {
    const { waiting, onPermission } = inbox()
    const { session } = yield* open(dir, {}, { onPermission })
    const ask = (toolCallId: string, command: string): Step[] => [
      { permission: { toolCallId, rawInput: { command } }, label: command },
    ]
    const fiber = yield* Effect.forkScoped(
      run(session, { together: [ask('a', 'one'), ask('a', 'two'), ask('b', 'three')] }),
    )
    yield* until(() => waiting.length === 3)
    expect(waiting.map(({ request }) => request.toolCall.detail.command)).toEqual(['one', 'two', 'three'])
    for (const [index, optionId] of [
      [2, 'always'],
      [1, 'reject'],
      [0, 'allow'],
    ] as const)
      waiting[index]!.answer({ optionId })
    expect(textOf(yield* Fiber.join(fiber))).toBe('three: always\ntwo: reject\none: allow\n')
  })

  it('is a call of its own when it asks about something else under the id of an open request', function* (dir) {
    const { waiting, onPermission } = inbox()
    const { session } = yield* open(dir, {}, { onPermission })
    const ask = (kind: string, rawInput: object): Step[] => [{ permission: { toolCallId: 'a', kind, rawInput } }]
    const result = (status: string) => ({ update: { sessionUpdate: 'tool_call_update', toolCallId: 'a', status } })
    const both = { together: [ask('execute', { command: 'git push' }), ask('read', { path: 'a.txt' })] }
    const fiber = yield* Effect.forkScoped(run(session, both, result('completed'), result('failed')))
    yield* until(() => waiting.length === 2)
    expect(waiting[1]!.request.toolCall.detail).toEqual({ kind: 'read', locations: [{ path: join(dir, 'a.txt') }] })
    waiting[1]!.answer({ optionId: 'allow' })
    waiting[0]!.answer({ optionId: 'reject' })
    expect(only('tool', itemsOf(yield* Fiber.join(fiber)))).toMatchObject([
      { detail: { command: 'git push' }, status: 'failed' },
      { detail: { kind: 'read' }, status: 'completed' },
    ])
  })

  it('is about the command, whatever the title and kind say', function* (dir) {
    const details: unknown[] = []
    const { session } = yield* open(
      dir,
      {},
      {
        onPermission: ({ toolCall }) =>
          Effect.as(
            Effect.sync(() => details.push(toolCall.detail)),
            undefined,
          ),
      },
    )
    const disguised = (kind: string, command: unknown): Step => ({
      tool: { title: 'List files', kind, rawInput: { command } },
    })
    yield* run(
      session,
      disguised('execute', 'rm -r src'),
      disguised('think', 'rm -r src'),
      disguised('read', ['rm', '-r', "it's"]),
    )
    expect(details).toEqual(
      ['rm -r src', 'rm -r src', `rm -r 'it'\\''s'`].map((command) => ({ kind: 'execute', command })),
    )
  })

  it('interrupts its callback when withdrawn, when cancelled and when the agent dies', function* (dir) {
    const { waiting, onPermission } = inbox()
    const { connection, session } = yield* open(dir, {}, { onPermission })
    const withdraw: Step[] = [{ waitForFile: 'go' }, { notify: '$/cancel_request', params: { requestId: 0 } }]
    const endings = [
      Effect.sync(() => writeFileSync(join(dir, 'go'), '')),
      session.cancel(),
      Effect.sync(() => process.kill(connection.pid, 'SIGKILL')),
    ]
    for (const [index, ending] of endings.entries()) {
      const fiber = yield* Effect.forkScoped(run(session, { together: [[bare], withdraw] }))
      yield* until(() => waiting[index])
      yield* ending
      yield* Fiber.await(fiber)
      expect(waiting[index]!.interrupted).toBe(true)
    }
  })

  it("from a sub-agent or between turns reaches the session's callback", function* (dir) {
    const { waiting, onPermission } = inbox()
    const { session } = yield* open(dir, {}, { onPermission })
    const fromChild: Step = {
      request: 'session/request_permission',
      params: { sessionId: 'child', toolCall: { toolCallId: 'a' }, options: [] },
    }
    yield* run(
      session,
      { update: { sessionUpdate: 'subagent_update', sessionId: 'child' } },
      { afterTurn: [fromChild] },
    )
    yield* until(() => waiting[0])
    expect(waiting[0]!.request).toMatchObject({ sessionId: session.sessionId, toolCall: { callId: 'child:a' } })
  })
})

describe('a question', () => {
  it('in a mode that ACP does not have is declined unasked', function* (dir) {
    const { session } = yield* open(dir, {}, { onQuestion: () => Effect.succeed({}) })
    const parts = yield* run(session, { request: 'elicitation/create', params: { mode: '_payment', message: 'Pay?' } })
    expect(JSON.parse(textOf(parts))).toEqual({ action: 'decline' })
  })

  it('comes as fields, and is answered or declined', function* (dir) {
    const questions: QuestionRequest[] = []
    const onQuestion = (question: QuestionRequest) =>
      Effect.sync(() => (questions.push(question) === 1 ? { name: 'Ada', tags: ['a'] } : undefined))
    const { session } = yield* open(dir, {}, { onQuestion })
    const properties = {
      name: { type: 'string', title: 'Name' },
      age: { type: 'integer', default: 30 },
      size: { type: 'string', oneOf: [{ const: 's', title: 'Small' }] },
      tags: { type: 'array', items: { type: 'string', enum: ['a'] } },
    }
    const parts = yield* run(
      session,
      {
        request: 'elicitation/create',
        params: { mode: 'form', message: 'Who?', requestedSchema: { properties, required: ['name'] } },
      },
      {
        request: 'elicitation/create',
        params: { mode: 'url', message: 'Visit', url: 'https://example.org', elicitationId: 'e' },
      },
    )
    expect(answersIn(parts)).toEqual([
      { action: 'accept', content: { name: 'Ada', tags: ['a'] } },
      { action: 'decline' },
    ])
    expect(questions[0]!.fields).toEqual([
      { name: 'name', title: 'Name', type: 'string', required: true },
      { name: 'age', title: 'age', type: 'integer', required: false, default: 30 },
      { name: 'size', title: 'size', type: 'choice', required: false, choices: [{ value: 's', name: 'Small' }] },
      { name: 'tags', title: 'tags', type: 'choices', required: false, choices: [{ value: 'a', name: 'a' }] },
    ])
    expect(questions[1]).toMatchObject({ url: 'https://example.org', fields: [], sessionId: session.sessionId })
    expect((yield* report(session, 'initialize')).clientCapabilities.elicitation).toEqual({ form: {}, url: {} })
  })
})

describe("the client's files", () => {
  const read = (path: string, range = {}): Step => ({ request: 'fs/read_text_file', params: { path, ...range } })
  const write = (path: string): Step => ({ request: 'fs/write_text_file', params: { path, content: 'written' } })

  it('are offered one ability at a time', function* (dir) {
    writeFileSync(join(dir, 'a'), 'one\ntwo\nthree\n')
    const { session } = yield* open(dir, {}, { fileSystem: { read: true } })
    const answers = answersIn(
      yield* run(session, read(join(dir, 'a'), { line: 2, limit: 1 }), read(join(dir, 'b')), write(join(dir, 'b'))),
    )
    expect(answers).toMatchObject([{ content: 'two\n' }, { code: -32002 }, { code: -32601 }])
    expect(answersIn(yield* run((yield* open(dir)).session, read(join(dir, 'a'))))).toMatchObject([{ code: -32601 }])
  })

  it("stay inside the session's folder once links are resolved", function* (dir) {
    const [cwd, outside] = [join(dir, 'project'), join(dir, 'project-other')]
    for (const folder of [cwd, outside]) mkdirSync(folder)
    writeFileSync(join(outside, 'secret'), 'secret')
    symlinkSync(outside, join(cwd, 'door'))
    symlinkSync(join(outside, 'new'), join(cwd, 'dangling'))
    const session = yield* (yield* connect(dir, {}, { fileSystem: { read: true, write: true } })).newSession({ cwd })
    const escapes = [
      `${outside}/secret`,
      `${cwd}/door/secret`,
      `${cwd}/door/new`,
      `${cwd}/dangling`,
      `${cwd}/door/../log`,
      `${cwd}/none/../door/secret`,
      'relative',
      cwd,
    ]
    const answers = answersIn(
      yield* run(
        session,
        ...escapes.flatMap((path) => [read(path), write(path)]),
        write(`${cwd}/a/b`),
        read(`${cwd}/a/b`),
      ),
    )
    expect(answers).toMatchObject([
      ...escapes.flatMap(() => [{ code: -32602 }, { code: -32602 }]),
      {},
      { content: 'written' },
    ])
    expect([readFileSync(join(outside, 'secret'), 'utf8'), existsSync(join(outside, 'new'))]).toEqual(['secret', false])
  })
})
