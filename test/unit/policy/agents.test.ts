import { join } from 'node:path'
import picomatch from 'picomatch'
import { expect, it } from 'vitest'
import type { Rule } from '../../../common/rules.ts'
import { catalogue } from '../../../main/agents/index.ts'
import { agentGrants } from '../../../main/policy/agent-grants.ts'
import { enforcementOf } from '../../../main/policy/enforcement.ts'
import { Disk } from '../../../main/policy/files/disk.ts'
import { placeOf } from '../../../main/policy/files/place.ts'
import { restrictionsOf } from '../../../main/policy/restrictions.ts'
import { makeFiles, scratchProject } from './scratch-project.ts'

const { project, root, dataFolder } = scratchProject({
  '.claude/settings.local.json': '{"permissions": {"allow": ["Bash(npm test:*)"], "deny": ["Read(.env)"]}}',
  '.claude/settings.json': '-> /dev/zero',
  '.qwen/settings.json': '{"theme": "dark"}',
  'opencode.json': '{"permission": {"bash": {"git *": "allow", "rm *": "ask"}}}',
})
makeFiles(join(root, 'home'), {
  '.codex/rules/default.rules':
    '# Mine\nprefix_rule(pattern=["touch"], decision="allow")\nprefix_rule(pattern=["rm"],\n  decision="forbidden")\n',
})
const agent = (id: string) => catalogue({ agents: { mine: { command: 'mine' } } }).find((each) => each.id === id)!
const levelOf = (rule: Rule, id: string, more = {}) =>
  enforcementOf(rule, { ...agent(id), passed: [], sandboxed: false, ...more }).level

it.each([
  ['claude', ['Bash(npm test:*)']],
  ['codex', ['prefix_rule(pattern=["touch"], decision="allow")']],
  ['opencode', ['bash git *']],
  ['qwen', []],
  ['coder', []],
])('finds the grants that %s keeps itself', (id, expected) => {
  expect(agentGrants(agent(id).profile.grantFiles, project).flatMap(({ grants }) => grants)).toEqual(expected)
})

it.each<[Omit<Rule, 'effect'>, string[]]>([
  [{ path: 'secrets/**' }, ['coder']],
  [{ path: 'secrets/**', kind: 'edit' }, ['coder', 'claude', 'codex', 'opencode']],
  [{ command: 'git push *' }, ['coder', 'claude', 'opencode']],
  [{ command: 'cat *' }, ['coder', 'opencode']],
])('a deny rule for %j that is not passed down is checked for %j', (fields, expected) => {
  const checked = (id: string) => levelOf({ effect: 'deny', ...fields }, id) === 'checked'
  expect(['coder', 'claude', 'codex', 'opencode', 'mine'].filter(checked)).toEqual(expected)
})

it('a rule is called enforced only where no script can get past it', () => {
  const rule: Rule = { effect: 'deny', path: 'secrets/**' }
  expect(levelOf(rule, 'claude', { passed: [rule] })).toBe('checked')
  expect(levelOf(rule, 'mine', { sandboxed: true })).toBe('enforced')
  expect(levelOf({ ...rule, effect: 'ask' }, 'coder', { sandboxed: true })).toBe('checked')
  expect(levelOf({ effect: 'deny', command: 'git push' }, 'coder', { sandboxed: true })).toBe('checked')
  expect(levelOf({ effect: 'deny', tool: 'create_issue' }, 'coder')).toBe('enforced')
})

it('search tools skip denied and protected files, in a worktree too', () => {
  const cwd = join(dataFolder, 'worktrees/one')
  const rules: Rule[] = [
    { effect: 'deny', path: './secrets' },
    { effect: 'ask', path: `${project}/private/**` },
    { effect: 'deny', path: 'docs/**', kind: 'edit' },
    { effect: 'deny', path: 'src/**', agent: 'claude' },
  ]
  const place = placeOf({ cwd, project, worktree: { root: cwd, branch: 'one' } }, dataFolder, new Disk())
  const hidden = picomatch([...restrictionsOf(rules, 'coder', place).hiddenPaths], { dot: true })
  const paths = ['secrets/db.txt', `${cwd}/private/a`, 'a/.env.local', 'docs/a.md', 'src/main.ts', '.env.example']
  expect(paths.filter((path) => hidden(path.replaceAll('\\', '/')))).toEqual(paths.slice(0, 3))
})
