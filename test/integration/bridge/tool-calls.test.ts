import { BeforeToolCallEvent, ImageBlock } from '@strands-agents/sdk'
import { expect, test } from 'vitest'
import { describerFor } from '../../../agents/bridge/call-description.ts'
import { connectTo } from '../../support/bridge-client.ts'
import { call, calling, setUp } from './setup.ts'

const describe = describerFor('/project', { calculate_tax: 'other', my_viewer: 'edit' }, () => false)

test.each([
  ['read', 'file_read cat view readFile'],
  ['edit', 'file_write apply_patch str_replace fileEditor search_and_replace my_viewer'],
  ['delete', 'delete_file rm'],
  ['move', 'move_file rename'],
  ['search', 'grep glob find'],
  ['fetch', 'web_search http_request'],
  ['execute', 'bash run_command python shell'],
  ['think', 'think plan'],
  ['other', 'calculate_tax truncate format thread find_or_create constructor'],
])('the kind %s is inferred from whole words, unless toolKinds names one', (kind, names) => {
  for (const name of names.split(' ')) expect(describe(name, {}).kind, name).toBe(kind)
})

test('the file editor of Strands reads or edits, as its input says', () => {
  expect(describe('fileEditor', { command: 'view', path: '/a' }).kind).toBe('read')
  expect(describe('fileEditor', { command: 'str_replace', path: '/a', old_str: 'x', new_str: 'y' })).toMatchObject({
    kind: 'edit',
    content: [{ type: 'diff', path: '/a', oldText: 'x', newText: 'y' }],
  })
})

test('file calls have absolute locations, and a command has none', () => {
  expect(describe('file_read', { path: 'src/a.ts' }).locations).toEqual([{ path: '/project/src/a.ts' }])
  expect(describe('move_file', { source: 'a', destination: '/b' }).locations).toEqual([
    { path: '/project/a' },
    { path: '/b' },
  ])
  expect(describe('bash', { path: 'src' }).locations).toBeUndefined()
})

test('a call is announced once, then gets its input, its diff and its result', async () => {
  const input = { path: '/a.txt', content: 'new' }
  const { start, toolNamed } = await setUp({ write: calling(call('file_write', input)) })
  const client = await start({}, { tools: [toolNamed('file_write')] })

  await client.prompt('LAB:write')

  expect(client.of('tool_call').map(({ name, status, rawInput }) => [name, status, rawInput])).toEqual([
    ['file_write', 'pending', {}],
  ])
  expect(client.of('tool_call_update')).toMatchObject([
    { rawInput: input, kind: 'edit', locations: [{ path: '/a.txt' }] },
    { status: 'in_progress' },
    {
      status: 'completed',
      content: [{ type: 'diff', oldText: null, newText: 'new' }, { content: { text: 'file_write ran' } }],
    },
  ])
})

test('a tool that throws, one that does not exist and one that a hook denies have all failed', async () => {
  const { start, toolNamed, agent } = await setUp({ fail: calling(call('broken'), call('missing'), call('denied')) })
  const own = agent({ tools: [toolNamed('broken', () => Promise.reject(new Error('It broke.'))), toolNamed('denied')] })
  own.addHook(BeforeToolCallEvent, (event) => void (event.cancel = event.toolUse.name === 'denied' && 'Not this one.'))
  const client = await start({ agentFactory: () => own })

  await client.prompt('LAB:fail')

  expect(client.calls).toMatchObject(
    ['Error: It broke.', expect.stringContaining('not found'), 'Not this one.'].map((output) => ({
      status: 'failed',
      output,
    })),
  )
})

test('calls that overlap and finish out of order each get their own result', async () => {
  const { start, toolNamed } = await setUp({ both: calling(call('slow'), call('fast')) })
  const picture = new ImageBlock({ format: 'png', source: { bytes: Uint8Array.of(1) } })
  const slow = toolNamed('slow', async () => {
    await client.until(() => client.calls[1]?.status === 'completed')
    return 'slow result'
  })
  const client = await start({}, { tools: [slow, toolNamed('fast', () => picture)] })

  await client.prompt('LAB:both')

  expect(client.calls).toMatchObject([
    { name: 'slow', status: 'completed', output: 'slow result' },
    { name: 'fast', status: 'completed', content: [{ content: { type: 'image', data: 'AQ==' } }] },
  ])
})

test.each([true, false])('text that a tool yields is sent while it runs (as deltas: %s)', async (asDeltas) => {
  const { app, agent, toolNamed } = await setUp({ build: calling(call('build')) })
  const live = () =>
    client
      .of('tool_call_update')
      .flatMap((update) => update._meta?.terminal_output_delta.data ?? update.content?.[0].content.text ?? [])
  const build = toolNamed('build', async function* () {
    yield 'one '
    await client.until(() => live().length === 1)
    yield 'two'
    return 'built'
  })
  const client = await connectTo(app({ agentFactory: () => agent({ tools: [build] }) }), {
    clientCapabilities: { _meta: { terminal_output_delta: asDeltas } },
  })
  await client.open()

  await client.prompt('LAB:build')

  expect(live()).toEqual(['one ', asDeltas ? 'two' : 'one two', 'built'])
})
