import fc from 'fast-check'
import { expect, it } from 'vitest'
import type { ToolRequest } from '../../../common/approvals.ts'
import { denyRuleFor } from '../../../main/policy/engine/deny-rule.ts'
import { edit, fetching, read, scratchProject } from './scratch-project.ts'

const { project, assessment, effect } = scratchProject({ '.env': '', 'app/[id]/(shop) é.ts': '', 'build/a.js': '' })

function denyRule(request: string | ToolRequest) {
  const { reduced, rulings } = assessment(request, [], 'ask')
  return denyRuleFor(reduced, rulings, project, (rule) => assessment(request, [rule], 'full').rulings)
}

const oneOf = (...values: string[]) => fc.constantFrom(...values)
const argument = oneOf(
  '-m',
  'x',
  "'a b'",
  '-rf',
  '--force',
  '+main',
  'build',
  '.',
  '../other',
  '.env',
  '~/notes.txt',
  "'*'",
  'src/*',
  'a=b',
  '$X',
  'https://a.org/x',
  '--',
  'é',
)
const command = fc
  .tuple(
    oneOf('', '', 'A=1 ', 'sudo ', 'timeout 5 ', 'npx ', 'env -i '),
    oneOf(
      'git commit',
      `git -C ${project} commit`,
      'git -c a.b=c --no-pager push',
      'git',
      'npm test',
      'npm --prefix app run',
      'rm',
      'grep -r',
      './build/a.js',
      'python3 -m',
      'node',
      'curl',
      'docker compose',
      'cat',
      'kubectl -n x delete',
    ),
    fc.array(argument, { maxLength: 3 }),
    oneOf('', '', ' > out.txt', ' 2>&1'),
  )
  .map(([prefix, program, args, redirect]) => `${prefix}${[program, ...args].join(' ')}${redirect}`)
const line = fc
  .tuple(fc.array(command, { minLength: 1, maxLength: 3 }), oneOf(' && ', ' | ', '; '))
  .map(([commands, joint]) => commands.join(joint))
const path = oneOf(
  'src/main.ts',
  'app/[id]/(shop) é.ts',
  '.env',
  '../other/file',
  '~/notes.txt',
  'new/{a,b}.ts',
  '!a',
  'docs',
)
const request = fc.oneof(
  { weight: 8, arbitrary: line },
  path.map(read),
  path.map(edit),
  oneOf('https://a.org', 'http://localhost/x', 'http://[::1]:8080', 'https://bücher.example').map(fetching),
  oneOf('create_issue', 'mcp__a__b.c').map((name): ToolRequest => ({ name, detail: { kind: 'other' } })),
)

it('a proposed deny rule denies the call that it came from, and not the whole project', () =>
  fc.assert(
    fc.property(request, (call) => {
      const rule = denyRule(call)
      expect(rule).toBeDefined()
      expect(effect(call, [rule!], 'full')).toBe('deny')
      expect(effect(read('README.md'), [rule!])).toBe('allow')
    }),
    { seed: 13, numRuns: 600 },
  ))

it('proposed allow rules allow the call that they came from', () =>
  fc.assert(
    fc.property(request, (call) => {
      const rules = assessment(call, [], 'ask').propose()
      fc.pre(rules.length > 0)
      expect(effect(call, rules, 'ask')).toBe('allow')
    }),
    { seed: 13, numRuns: 400 },
  ))

it.each([
  [`git -C ${project}/../other commit -m x`, { command: 'git commit *' }],
  ['npm test && rm -rf build', { command: 'rm -rf build *' }],
  ['git push origin main && npm test', { command: 'git push *' }],
  ['cd app && npm ci && npm run seed', { command: 'npm run seed *' }],
  ['grep -r word . --exclude=.env', { command: 'grep *' }],
  ['ls && cat .env', { path: '.env' }],
])('the deny rule for %s is about its harmful part', (text, rule) => expect(denyRule(text)).toMatchObject(rule))

it("a search of the whole project gives no rule for the project's folder", () => {
  expect(denyRule({ name: 'grep', detail: { kind: 'search', locations: [{ path: project }] } })).toBeUndefined()
})
