import { join } from 'node:path'
import { Effect } from 'effect'
import { describe, expect } from 'vitest'
import type { PermissionRequest } from '../../../main/kit/index.ts'
import { itemsOf, only, textOf } from '../../support/kit.ts'
import type { Step } from '../../support/scripted-agent.ts'
import { begin, it, open, received, run, until } from './setup.ts'

const update = (sessionUpdate: string, fields: object): Step => ({ update: { sessionUpdate, ...fields } })
const announce = (sessionId: string, fields = {}) =>
  update('subagent_update', { sessionId, state: { state: 'running' }, ...fields })

describe('a sub-agent', () => {
  it('keeps its thoughts and plan in its own item', function* (dir) {
    const { session } = yield* open(dir)
    const alphabet = 'abcdefghijklmnopqrstuvwxyz'
    const entries = [{ content: 'Look', status: 'pending', priority: 'low' }]
    const audio = { type: 'audio', mimeType: 'audio/wav', data: 'AAAA' }
    const steps = [
      ...Array.from(alphabet, (think) => ({ think })),
      update('plan', { entries }),
      update('plan_removed', { planId: 'another' }),
      { say: 'Found' },
      update('agent_message_chunk', { content: audio }),
    ]
    expect(itemsOf(yield* run(session, announce('child'), { subagent: 'child', steps }))).toMatchObject([
      { update: { kind: 'subagent', state: 'idle', thoughts: alphabet, plan: { entries }, text: 'Found' } },
      { update: { kind: 'content', block: audio } },
      { reason: 'end_turn' },
    ])
  })

  it('is cancelled alone, with its requests, and only while it offers that', function* (dir) {
    const asked: PermissionRequest[] = []
    const onPermission = (request: PermissionRequest) =>
      Effect.andThen(
        Effect.sync(() => asked.push(request)),
        Effect.never,
      )
    const { session } = yield* open(dir, {}, { onPermission })
    const { result } = yield* begin(
      session,
      announce('fixed'),
      announce('child', { capabilities: { cancel: {} } }),
      { say: 'Delegating. ' },
      { subagent: 'child', steps: [{ run: 'touch never' }] },
      { say: 'Going on.' },
    )
    yield* until(() => asked[0])
    expect(yield* Effect.flip(session.cancelSubagent('fixed'))).toMatchObject({ _tag: 'Unsupported' })
    yield* session.cancelSubagent('child')
    const { parts } = yield* result
    expect(textOf(parts)).toBe('Delegating. Going on.')
    expect(itemsOf(parts)[1]).toMatchObject({ update: { state: 'cancelled', cancellable: false } })
    expect(parts.at(-1)).toMatchObject({ finishReason: 'end_turn' })
    expect(yield* Effect.flip(session.cancelSubagent('child'))).toMatchObject({ _tag: 'Unsupported' })
    const cancels = received(dir).filter(({ method }) => method === 'session/cancel')
    expect(cancels.map(({ params }) => params)).toEqual([{ sessionId: 'child' }])
  })

  it('has its calls placed in its own folder, which its children inherit', function* (dir) {
    const { session } = yield* open(dir)
    const cwd = join(dir, 'elsewhere')
    const calls: Step[] = [
      { tool: { kind: 'execute', rawInput: { command: 'cat notes' } }, ask: false },
      { tool: { kind: 'read', rawInput: { path: 'notes' } }, ask: false },
    ]
    const steps = [announce('grandchild'), { subagent: 'grandchild', steps: calls }]
    const parts = yield* run(session, announce('child', { cwd }), { subagent: 'child', steps }, ...calls)
    expect(only('tool', itemsOf(parts)).map(({ detail }) => detail)).toEqual([
      { kind: 'execute', command: 'cat notes', cwd },
      { kind: 'read', locations: [{ path: join(cwd, 'notes') }] },
      { kind: 'execute', command: 'cat notes' },
      { kind: 'read', locations: [{ path: join(dir, 'notes') }] },
    ])
  })
})
