import { expect, test } from 'vitest'
import { parseSettings, unread } from '../../../main/settings/parse.ts'

const deny = { effect: 'deny', command: 'git push *' }
const allow = { effect: 'allow', command: 'ls *' }
const lines = (value: unknown) => JSON.stringify(value, null, 2)
const good = parseSettings(lines({ policy: { preset: 'edit', rules: [deny] } }), unread)

test('comments, trailing commas and CRLF read like the clean file', () => {
  const typed =
    '{\r\n  // mine\r\n  "policy": { "preset": "edit", /* strict */ "rules": [{ "effect": "deny", "command": "git push *", },], },\r\n}\r\n'
  expect(parseSettings(typed, unread)).toEqual(good)
  expect(good.problems).toEqual([])
})

test.each([
  ['an unknown field', { effect: 'deny', comand: 'rm *' }, 'policy.rules[1].comand is not a known field', 11],
  ['a wrong effect', { effect: 'block', command: 'rm *' }, 'policy.rules[1].effect is wrong', 10],
])('%s in a rule is reported with its line, and the last good policy holds', (_, rule, message, line) => {
  const read = parseSettings(lines({ policy: { preset: 'full', rules: [allow, rule] } }), good)
  expect(read.problems).toContainEqual({ line, message: expect.stringContaining(message) })
  expect(read.settings.policy).toEqual(good.settings.policy)
  expect(read.policyUnknown).toBe(false)
})

test.each([
  [{ command: 'Bash(git push:*)' }, 'command alone'],
  [{ path: 'secrets/** ' }, 'space'],
  [{ path: '$HOME/private' }, 'Write ~'],
  [{ path: 'secrets\\**' }, 'with /'],
  [{ host: '.example.org' }, '*.example.org'],
  [{ host: 'a.org,b.org' }, 'host name alone'],
  [{ host: 'example.org:99999' }, '65535'],
  [{ tool: 'mcp__github__*' }, 'no *'],
  [{ command: 'rm *', agent: '*' }, 'no *'],
  [{ command: 'rm *', project: '~/code/*' }, 'no *'],
  [{ command: 'rm *', effect: undefined }, 'effect is missing'],
])('the rule %j would never match, and is reported', (fields, fix) => {
  const { problems } = parseSettings(lines({ policy: { rules: [{ effect: 'deny', ...fields }] } }), unread)
  expect(problems).toMatchObject([{ message: expect.stringContaining(fix) }])
})

test('a policy that is faulty at start allows nothing and keeps its sound denials', () => {
  const read = parseSettings(
    lines({ policy: { preset: 'full', rules: [allow, deny, { effect: 'dney', command: 'rm *' }] } }),
    unread,
  )
  expect(read.policyUnknown).toBe(true)
  expect(read.settings.policy).toEqual({ rules: [deny] })
})

test.each([
  ['a misspelt section', '{ "polcy": { "rules": [] } }', 'polcy is not a known field'],
  [
    'a key given twice',
    `{ "policy": { "rules": [${JSON.stringify(deny)}], "rules": [] } }`,
    'policy.rules is given twice',
  ],
  ['a missing comma', '{ "theme": "dark"\n "policy": {} }', 'not valid JSON: comma expected'],
  ['rules beside the policy', '{ "policy": { "preset": "full" }, "rules": [] }', 'rules is not a known field'],
  ['a newer version', '{ "version": 2 }', 'newer version'],
  ['a list', '[]', 'one object'],
])('%s does not drop the rules in force', (_, text, message) => {
  const read = parseSettings(text, good)
  expect(read.problems[0]?.message).toContain(message)
  expect(read.settings.policy).toEqual(good.settings.policy)
  expect(parseSettings(text, unread).policyUnknown).toBe(true)
})

test('one faulty agent leaves the others and the policy in force', () => {
  const read = parseSettings(
    lines({ agents: { bad: { args: 'x' }, fine: { command: 'a' } }, policy: { rules: [allow] } }),
    unread,
  )
  expect(read.settings).toEqual({ agents: { fine: { command: 'a' } }, policy: { rules: [allow] } })
  expect(read.policyUnknown).toBe(false)
  expect(read.problems).toHaveLength(1)
})
