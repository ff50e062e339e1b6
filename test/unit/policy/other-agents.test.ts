// Calls in the shapes that Cline and Kilo send, from the wire to the verdict.
import { expect, it } from 'vitest'
import type { Rule } from '../../../common/rules.ts'
import type { AgentPart } from '../../../main/kit/index.ts'
import { ToolCalls } from '../../../main/kit/translate/tool-calls.ts'
import { itemsOf, only } from '../../support/kit.ts'
import { allow, deny, scratchProject } from './scratch-project.ts'

const { project, assessment, effect } = scratchProject()
const secrets: Rule = { effect: 'deny', path: 'secrets/**' }

function wire() {
  const parts: AgentPart[] = []
  return {
    parts,
    calls: new ToolCalls({ cwd: project, dialect: {}, cancelling: false, emit: (part) => parts.push(part) }),
  }
}

function asked(kind: string, rawInput: unknown, title = kind) {
  const { toolName, detail } = wire().calls.ask({ toolCallId: 'a', kind, rawInput, title }).description
  return { name: toolName, detail }
}

const patch = (...lines: string[]) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n')

it.each([
  ['read', { files: [{ path: 'src/main.ts' }, { path: 'secrets/db.txt', start_line: 1 }] }],
  ['read', { file_paths: ['secrets/db.txt'] }],
  ['read', { files: { path: 'secrets/db.txt' } }],
  ['other', { input: patch('*** Update File: secrets/db.txt', '@@', '-a', '+b') }],
  ['other', { patchText: patch('*** Delete File: secrets/db.txt') }],
  ['edit', patch('*** Update File: src/main.ts', '*** Move to: secrets/main.ts')],
])('the paths of a call of kind %s are found in %j', (kind, input) =>
  expect(effect(asked(kind, input), [secrets], 'full')).toBe('deny'),
)

it('a patch reads as an edit, with its changed lines', () => {
  const request = asked(
    'other',
    { input: patch('*** Update File: src/main.ts', '@@', ' a', '-b', '+c') },
    'apply_patch: …',
  )
  expect(request.detail).toMatchObject({ kind: 'edit', diffs: [{ oldText: 'a\nb\n', newText: 'a\nc\n' }] })
  expect(effect(request, [], 'edit')).toBe('allow')
})

it.each(['read', 'edit', 'search'])(
  'a call of kind %s with no subject asks, and no rule is proposed for it',
  (kind) => {
    expect(effect(asked(kind, {}), [secrets], 'full')).toBe('ask')
    expect(effect(asked(kind, {}), [secrets, { effect: 'allow', tool: kind }], 'ask')).toBe('ask')
    expect(assessment(asked(kind, {}), [secrets], 'ask').propose()).toEqual([])
  },
)

it('each of several commands is judged by itself', () => {
  const rules = [secrets, ...allow('ls *', 'cd *', 'echo *', 'cat *'), ...deny('rm')]
  const verdictOn = (...commands: unknown[]) => assessment(asked('execute', { commands }), rules).verdict
  expect(verdictOn('ls').effect).toBe('allow')
  expect(verdictOn('ls', { command: 'rm', args: ['a b'] }).effect).toBe('deny')
  expect(verdictOn("echo '", 'rm a', "'").effect).toBe('deny')
  expect(verdictOn('cd docs', 'cat secrets/db.txt').effect).toBe('deny')
  expect(verdictOn('ls', {}).effect).toBe('ask')
  expect(verdictOn('ls', 'make').findings.at(-1)).toMatchObject({ effect: 'ask', span: [3, 7] })
})

it('a rejected call that is announced afterwards is one row, which shows its commands', () => {
  const { parts, calls } = wire()
  const call = { toolCallId: 'a', kind: 'execute', title: 'run_commands: ls', rawInput: { commands: ['ls', 'pwd'] } }
  calls.ask(call).refused = true
  calls.update({ sessionUpdate: 'tool_call_update', toolCallId: 'a', status: 'failed' })
  calls.update({ sessionUpdate: 'tool_call', ...call, status: 'pending' })
  calls.update({ sessionUpdate: 'tool_call_update', toolCallId: 'a', status: 'failed', rawOutput: 'Rejected' })
  expect(only('tool', itemsOf(parts))).toMatchObject([{ status: 'failed', detail: { command: 'ls\npwd' } }])
})

it.each(['catalog.delete-item', 'catalog_delete-item', 'mcp__shop__catalog_delete-item', 'shop_catalog_delete_item'])(
  'a rule for an MCP tool holds when the agent calls it %s',
  (name) => {
    const rules: Rule[] = [{ effect: 'deny', tool: 'catalog.delete-item' }]
    expect(effect({ name, detail: { kind: 'other' } }, rules, 'full')).toBe('deny')
    expect(effect({ name: `${name}s`, detail: { kind: 'other' } }, rules, 'full')).toBe('allow')
  },
)
