import { Effect, Stream } from 'effect'
import { describe, expect } from 'vitest'
import { type AgentPart, EventFolder, type PromptBlock, type TranscriptStreamPart } from '../../../main/kit/index.ts'
import { blocks, itemsOf, only, textOf } from '../../support/kit.ts'
import { script, type Step } from '../../support/scripted-agent.ts'
import { attempt, begin, connect, it, open, run, until } from './setup.ts'

const update = (sessionUpdate: string, fields: object): Step => ({ update: { sessionUpdate, ...fields } })
const output = (text: string) => [{ type: 'content', content: { type: 'text', text } }]
const announce = (fields = {}) =>
  update('tool_call', { toolCallId: 'a', name: 'bash', title: 'Run', kind: 'execute', ...fields })
const change = (fields: object) => update('tool_call_update', { toolCallId: 'a', ...fields })
const eventsIn = (parts: readonly TranscriptStreamPart[]) =>
  parts.flatMap((part) => (part.type === 'event' ? [part.event] : []))
const types = (parts: readonly { type: string }[]) => parts.map(({ type }) => type)

describe("a turn's stream", () => {
  it('says that a call is queued from when it is announced behind another until it starts', function* (dir) {
    const { session } = yield* open(dir)
    const steps = script(
      announce({ status: 'pending' }),
      announce({ toolCallId: 'b', status: 'pending' }),
      change({ status: 'completed' }),
      change({ toolCallId: 'b', status: 'in_progress' }),
    )
    const parts = yield* Stream.runCollect(session.prompt(blocks(steps)))
    const inputs = parts.flatMap((part) =>
      part.type === 'tool-input-available' ? [[part.toolCallId, part.queued]] : [],
    )
    expect(inputs).toEqual([
      ['a', undefined],
      ['b', true],
      ['b', undefined],
    ])
  })

  it('holds every kind of part, and the events that folding them gives', function* (dir) {
    const { session } = yield* open(dir, { modes: true })
    const steps = script(
      { think: 'Hm' },
      { say: 'Let ' },
      { say: 'me' },
      announce(),
      change({ rawInput: { command: 'make' }, title: 'bash' }),
      change({ content: output('one\n') }),
      change({ content: output('one\ntwo\n'), status: 'completed' }),
      announce({ toolCallId: 'b', status: 'failed', content: output('No such file') }),
      update('plan', { entries: [{ content: 'Build', status: 'completed', priority: 'high' }] }),
      update('current_mode_update', { currentModeId: 'plan' }),
      {
        respond: {
          stopReason: 'max_tokens',
          usage: { inputTokens: 3, outputTokens: 4, totalTokens: 7, thoughtTokens: 1 },
        },
      },
    )
    const parts = yield* Stream.runCollect(session.prompt(blocks(steps)))
    const deltas = parts.filter(({ type }) => type !== 'event')
    expect(types(deltas)).toEqual([
      'reasoning-start',
      'reasoning-delta',
      'reasoning-end',
      'text-start',
      'text-delta',
      'text-delta',
      'text-end',

      'tool-input-start',
      'tool-input-available',
      'tool-input-available',
      'tool-output-partial',
      'tool-output-partial',
      'tool-output-available',
      'tool-input-start',
      'tool-input-available',
      'tool-output-error',
      'update',
      'update',
      'finish',
    ])
    expect(deltas[7]).toEqual({ type: 'tool-input-start', toolCallId: 'a', toolName: 'bash', title: 'Run' })
    expect(deltas[9]).not.toHaveProperty('title')
    expect(deltas[12]).toMatchObject({ output: 'one\ntwo\n' })
    expect(eventsIn(parts)).toMatchObject([
      { type: 'reasoning', text: 'Hm' },
      { type: 'text', text: 'Let me' },
      { type: 'tool_call', toolName: 'bash', input: { command: 'make' } },
      { type: 'tool_result', status: 'completed', output: 'one\ntwo\n' },
      { type: 'tool_call', toolCallId: 'b' },
      { type: 'tool_result', status: 'failed', errorText: 'No such file' },
      { update: { kind: 'plan', entries: [{ content: 'Build' }] } },
      { update: { kind: 'controls', controls: { options: [{ value: 'plan' }, {}, {}] } } },
      {
        type: 'finish',
        finishReason: 'max_tokens',
        usage: { inputTokens: 3, outputTokens: 4, totalTokens: 7, reasoningTokens: 1 },
      },
    ])
    const folder = new EventFolder()
    expect(deltas.flatMap((part) => folder.fold(part))).toEqual(eventsIn(parts))
    expect(parts.at(-1)!.type).toBe('finish')
  })

  it('sends every kind of block as it is', function* (dir) {
    const { session } = yield* open(dir)
    const prompt: PromptBlock[] = [
      { type: 'image', data: 'AAAA', mimeType: 'image/png' },
      { type: 'resource_link', uri: 'file:///a', name: 'a', size: 1 },
      { type: 'resource', resource: { uri: 'file:///b', text: 'b' } },
      { type: 'resource', resource: { uri: 'file:///c', blob: 'AAAA' } },
      ...blocks(script({ report: 'prompt' })),
    ]
    expect(JSON.parse(textOf(yield* Stream.runCollect(session.prompt(prompt))))).toEqual(prompt)
  })

  it('refuses a second prompt, while another session goes on', function* (dir) {
    const { connection, session } = yield* open(dir)
    yield* begin(session, { say: 'Busy' }, { waitForCancel: true })
    expect(yield* Effect.flip(run(session))).toMatchObject({ _tag: 'TurnInProgress' })
    expect(yield* session.snapshot).toMatchObject({ state: 'running', sessionId: session.sessionId, cwd: dir })
    expect(textOf(yield* run(yield* connection.newSession(), { say: 'Free' }))).toBe('Free')
  })

  it("fails with the agent's own words, and the session takes another prompt", function* (dir) {
    const { session } = yield* open(dir)
    const failure = {
      code: -32603,
      message: 'Internal error',
      data: { details: 'The model is overloaded', fix: 'models' },
    }
    const { parts, error } = yield* attempt(session, announce(), { say: 'Half' }, { error: failure })
    expect(error).toMatchObject({
      _tag: 'AcpRequestFailed',
      code: -32603,
      message: 'The model is overloaded',
      fix: 'models',
    })
    expect(itemsOf(parts)).toMatchObject([{ status: 'cancelled' }, { text: 'Half', done: true }])
    expect(textOf(yield* run(session, { say: 'Again' }))).toBe('Again')
  })

  it('keeps what it does not understand beside the text', function* (dir) {
    const { session } = yield* open(dir)
    const items = itemsOf(
      yield* run(
        session,
        { say: 'Before' },
        update('hologram', { depth: 3 }),
        update('agent_message_chunk', { content: { type: 'smell', of: 'rain' } }),
        update('agent_message_chunk', { content: { type: 'image', data: 'AAAA', mimeType: 'image/png', uri: null } }),
        announce({
          kind: 'teleport',
          status: 'completed',
          content: [{ type: 'terminal', terminalId: 'nowhere' }, ...output('Out')],
        }),
        { notify: 'session/update', params: { update: null } },
        { request: 'terminal/create' },
      ),
    )
    expect(items).toMatchObject([
      { text: 'Before' },
      { update: { kind: 'unknown', name: 'hologram', value: { depth: 3 } } },
      { update: { kind: 'unknown', name: 'smell', value: { of: 'rain' } } },
      { update: { kind: 'content', block: { type: 'image' } } },
      { detail: { kind: 'other' }, output: 'Out' },
      { update: { kind: 'unknown', name: 'terminal', value: { terminalId: 'nowhere' } } },
      { update: { kind: 'unknown' } },
      { text: expect.stringContaining('-32601') },
      { reason: 'end_turn' },
    ])
  })

  it('survives values nested too deep to store, and fields of the wrong type', function* (dir) {
    const { session } = yield* open(dir)
    const deep = `{"command":[{"toString":1}],"nest":${'['.repeat(50_000)}${']'.repeat(50_000)}}`
    const call = `{"sessionUpdate":"tool_call","toolCallId":"a","title":7,"content":"x","locations":[null],"rawInput":${deep}}`
    const stdout = `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"${session.sessionId}","update":${call}}}\n`
    const parts = yield* run(session, { stdout, times: 2 }, { say: 'Still here' })
    expect(itemsOf(JSON.parse(JSON.stringify(parts)))).toMatchObject([{ type: 'tool' }, { text: 'Still here' }, {}])
  })

  it('reads output from rawOutput when there is no content', function* (dir) {
    const { session } = yield* open(dir)
    const steps = [
      change({ rawOutput: 'one' }),
      change({ rawOutput: { stdout: 'one two', exitCode: 0 }, status: 'completed' }),
    ]
    const parts = yield* run(
      session,
      announce(),
      ...steps,
      announce({ toolCallId: 'b', status: 'completed', rawOutput: { id: 7 } }),
    )
    expect(only('tool', itemsOf(parts)).map((call) => call.output)).toEqual(['one two', '{\n  "id": 7\n}'])
  })

  it('gives only the new end of output that is resent whole', function* (dir) {
    const { session } = yield* open(dir)
    const line = `${'x'.repeat(29)}\n`
    const deltas: (string | undefined)[] = []
    const stream = session.promptParts(blocks(script({ cumulative: line, times: 2500 })))
    yield* Stream.runForEach(stream, (part) =>
      Effect.sync(() => part.type === 'tool-output-partial' && deltas.push(part.delta)),
    )
    expect(deltas).toEqual(Array.from({ length: 2500 }, () => line))
  })

  it('sends output that is rewritten each time at a cost that follows its final size', function* (dir) {
    const { session } = yield* open(dir)
    const outputs = Array.from(
      { length: 300 },
      (_, count) => `~~~\n${'thirty bytes of output a line\n'.repeat(count)}~~~`,
    )
    const updates = outputs.map((text) => change({ content: output(text) }))
    for (const end of [[change({ status: 'completed' })], []]) {
      const parts = yield* run(session, announce(), ...updates, ...end)
      expect(JSON.stringify(parts).length).toBeLessThan(10 * outputs.at(-1)!.length)
      expect(only('tool', itemsOf(parts))[0]!.output).toBe(outputs.at(-1))
    }
  })

  it('shows the latest raw output of a call that has no other', function* (dir) {
    const { session } = yield* open(dir)
    const parts = yield* run(
      session,
      announce({ rawOutput: { state: 'working' } }),
      change({ status: 'completed', rawOutput: { sum: 4 } }),
    )
    expect(JSON.parse(only('tool', itemsOf(parts))[0]!.output)).toEqual({ sum: 4 })
  })

  it('says why a sub-agent failed, and which group a choice is from', function* (dir) {
    const { session } = yield* open(dir)
    const state = { state: 'idle', stopReason: 'error', error: { code: -32603, message: 'Out of quota' } }
    const options = ['A', 'B'].map((name) => ({ group: name, name, options: [{ value: name, name: 'Large' }] }))
    const parts = yield* run(
      session,
      update('subagent_update', { sessionId: 'child', state }),
      update('config_option_update', { configOptions: [{ id: 'model', type: 'select', currentValue: 'A', options }] }),
    )
    expect(itemsOf(parts)[0]).toMatchObject({ update: { state: 'failed', text: 'Out of quota' } })
    expect((yield* session.snapshot).controls.options).toMatchObject([
      { choices: [{ name: 'A / Large' }, { name: 'B / Large' }] },
    ])
  })

  it('replaces a plan whole, with its priorities and its file', function* (dir) {
    const { session } = yield* open(dir)
    const entries = [{ content: 'Build', status: 'pending', priority: 'high' }]
    const listed = update('plan_update', { plan: { type: 'items', planId: 'p', entries } })
    const written = update('plan_update', {
      plan: { type: 'markdown', planId: 'p', content: 'Build', path: '/plan.md' },
    })
    expect(itemsOf(yield* run(session, written, listed))[0]).toMatchObject({
      update: { entries, markdown: '', path: '' },
    })
    expect(itemsOf(yield* run(session, listed, written))[0]).toMatchObject({
      update: { entries: [], path: '/plan.md' },
    })
  })

  it('shows plans, notices, compactions and sub-agents, and keeps the controls', function* (dir) {
    const { session } = yield* open(dir)
    const fromChild = (step: Step) => ({ ...step, sessionId: 'child' }) as Step
    const alphabet = 'abcdefghijklmnopqrstuvwxyz'
    const words = Array.from(alphabet, (text) => ({ content: { type: 'text', text } }))
    const parts = yield* run(
      session,
      update('plan_update', { plan: { type: 'markdown', planId: 'p', content: '# Plan' } }),
      update('plan_removed', { planId: 'p' }),
      update('notice', { severity: 'warning', title: 'Near the limit' }),
      ...words.map((word) => update('compaction_summary_chunk', { compactionId: 'c', ...word })),
      update('compaction_update', { compactionId: 'c', status: 'completed' }),
      update('subagent_update', { sessionId: 'child', title: 'Helper', state: { state: 'running' } }),
      ...words.map((word) => fromChild(update('agent_message_chunk', word))),
      fromChild(announce({ status: 'completed' })),
      update('session_message', {
        messageId: 'm',
        senderSessionId: 'child',
        content: [{ type: 'text', text: 'Found it' }],
      }),
      update('available_commands_update', {
        availableCommands: [{ name: 'test', description: 'Runs tests', input: { hint: 'file' } }],
      }),
      update('usage_update', { used: 10, size: 100, cost: { amount: 0.5, currency: 'USD' } }),
      update('session_info_update', { title: 'A title' }),
    )
    expect(itemsOf(parts)).toMatchObject([
      { update: { kind: 'plan', markdown: '# Plan', removed: true } },
      { update: { kind: 'notice', severity: 'warning' } },
      { update: { kind: 'compaction', status: 'completed', summary: alphabet } },
      { update: { kind: 'subagent', title: 'Helper', state: 'running', text: alphabet } },
      { toolCallId: 'child:a', status: 'completed' },
      { update: { title: 'Message from Helper', text: 'Found it' } },
      { reason: 'end_turn' },
    ])
    expect((yield* session.snapshot).controls).toEqual({
      title: 'A title',
      commands: [{ name: 'test', description: 'Runs tests', hint: 'file' }],
      context: { used: 10, size: 100, cost: { amount: 0.5, currency: 'USD' } },
    })
  })
})

describe('calls that outlive their turn', () => {
  it('are repeated in the turn that ends them, and have one event for the session', function* (dir) {
    const { session } = yield* open(dir)
    const ask = (...steps: Step[]) => Stream.runCollect(session.prompt(blocks(script(...steps))))
    const first = yield* ask(announce({ rawInput: { command: 'serve' } }))
    expect(types(eventsIn(first))).toEqual(['tool_call', 'finish'])
    expect((yield* session.snapshot).openCalls).toEqual(['a'])
    expect(types(yield* ask())).toEqual(['event', 'finish'])

    const third = yield* ask(change({ status: 'completed', content: output('Served') }))
    expect(types(third).slice(0, 3)).toEqual(['tool-input-start', 'tool-input-available', 'tool-output-available'])
    expect(types(eventsIn(third))).toEqual(['tool_result', 'finish'])
    const alone = new EventFolder()
    expect(third.flatMap((part) => alone.fold(part))).toMatchObject([
      { type: 'tool_call', input: { command: 'serve' } },
      { output: 'Served' },
      {},
    ])
    expect(types(yield* run(session, change({ content: output('Late') })))).toEqual(['finish'])
  })

  it('take output that follows the result, and are kept apart when an id is reused', function* (dir) {
    const { session } = yield* open(dir)
    const late = change({ _meta: { terminal_output_delta: { data: 'Late' }, terminal_exit: { exit_code: 2 } } })
    const parts = yield* run(
      session,
      announce({ status: 'completed' }),
      late,
      announce({ title: 'Second' }),
      change({ status: 'completed' }),
    )
    expect(only('tool', itemsOf(parts))).toMatchObject([
      { title: 'Run', output: 'Late', exitCode: 2, status: 'failed' },
      { title: 'Second', output: '', status: 'completed' },
    ])
  })
})

describe('updates outside a turn', () => {
  const flags = { beforeNew: [{ say: 'Welcome' }, update('session_info_update', { title: 'Early' })] }

  it('go to the listener as they arrive, and not into the next turn', function* (dir) {
    const heard: AgentPart[] = []
    const session = yield* (yield* connect(dir, flags)).newSession({ onParts: (parts) => heard.push(...parts) })
    expect(textOf(heard)).toBe('Welcome')
    expect((yield* session.snapshot).controls.title).toBe('Early')
    yield* run(session, { afterTurn: [announce()] })
    yield* until(() => heard.at(-1)?.type === 'tool-input-available')
    expect(types(yield* run(session))).toEqual(['tool-input-start', 'tool-input-available', 'finish'])
    yield* session.close()
    expect(itemsOf(heard)).toMatchObject([{ text: 'Welcome', done: true }, { status: 'cancelled' }])
  })

  it('open the next turn when nobody listens', function* (dir) {
    const { session } = yield* open(dir, flags)
    expect(
      textOf(
        yield* run(session, announce(), { afterTurn: [change({ status: 'completed', content: output('Built') })] }),
      ),
    ).toBe('Welcome')
    while ((yield* session.snapshot).openCalls.length > 0) yield* Effect.sleep(5)
    expect(itemsOf(yield* run(session, { say: 'Next' }))).toMatchObject([
      { name: 'bash', output: 'Built' },
      { text: 'Next' },
      {},
    ])
  })
})
