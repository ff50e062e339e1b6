import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { type Rule, sameRule } from '../../../common/rules.ts'
import { denyRule, preview, suggestions } from '../../../main/policy/audit/hindsight.ts'
import { allGrants, GRANTS_TOPIC, revokeGrant } from '../../../main/policy/grants.ts'
import { replaceRule } from '../../../main/policy/rule-edits.ts'
import { requestFor } from '../../../main/policy/assess.ts'
import { openPolicy } from './open-policy.ts'

const rules: Rule[] = [
  { effect: 'allow', command: 'ls *' },
  { effect: 'deny', command: 'git push *' },
  { effect: 'deny', path: 'secrets/**' },
]
const read = (text: string) => requestFor({ type: 'read', text })

describe('a request', () => {
  it('is logged with who decided it', async () => {
    await using policy = await openPolicy({ policy: { rules } })
    expect(await policy.decide('ls')).toMatchObject({ allowed: true, by: 'policy' })
    expect(await policy.decide('git push')).toMatchObject({
      allowed: false,
      reason: expect.stringContaining('git push *'),
    })
    const make = await policy.ask('make')
    expect((await policy.log())[0]).toMatchObject({ subject: 'make', outcome: 'unanswered' })
    expect(await make.answer({ allow: false, note: 'Use npm.' })).toMatchObject({
      allowed: false,
      by: 'user',
      note: 'Use npm.',
    })
    await (await policy.ask('make all')).withdraw()

    expect(await policy.pendingWhen(() => true)).toEqual([])
    expect(await policy.log()).toMatchObject([
      { subject: 'make all', outcome: 'withdrawn' },
      { subject: 'make', effect: 'ask', outcome: 'rejected', by: 'user', note: 'Use npm.', item: 3 },
      { subject: 'git push', outcome: 'rejected', by: 'policy', rule: rules[1] },
      { subject: 'ls', outcome: 'allowed', by: 'policy', rule: rules[0] },
    ])
    expect(await policy.log({ by: 'policy', text: 'PUSH' })).toMatchObject([{ subject: 'git push' }])
  })

  it('is refused when it cannot be logged', async () => {
    await using policy = await openPolicy({ policy: { rules } })
    const waiting = await policy.ask('make')
    await policy.run(policy.database.transaction((sql) => sql.exec('DROP TABLE audit')))
    const refusal = { allowed: false, reason: expect.stringContaining('audit log') }
    expect(await policy.decide('ls')).toMatchObject(refusal)
    expect(await waiting.answer({ allow: true })).toMatchObject(refusal)
  })

  it('keeps known keys out of the card, the proposed rule and the log', async () => {
    await using policy = await openPolicy()
    policy.secrets.redactor.add('sk-Secret-123456')
    const { card, answer } = await policy.ask('curl -H sk-Secret-123456 localhost')
    await answer({ allow: true })
    const stored = await policy.run(policy.database.read((sql) => sql.all('SELECT * FROM audit')))
    expect(JSON.stringify([card, stored])).not.toContain('Secret-123456')
    expect(card.proposed).toEqual([])
  })

  it('that ran without asking is flagged when a rule denies it', async () => {
    await using policy = await openPolicy({ policy: { rules } })
    expect(await policy.observe(read('README.md'))).toBeUndefined()
    expect(await policy.observe(read('secrets/db.txt'))).toContain('secrets/**')
    expect((await policy.log()).map(({ outcome }) => outcome)).toEqual(['flagged', 'unasked'])
  })
})

describe('waiting requests', () => {
  it('are settled by a new rule that covers them, in any session', async () => {
    await using policy = await openPolicy()
    const first = await policy.ask('make build')
    const second = await policy.ask('make build -j2', await policy.newSession())
    const other = await policy.ask('touch a')
    expect(
      await first.answer({ allow: true, remember: { scope: 'always', rules: first.card.proposed } }),
    ).toMatchObject({ by: 'user' })
    expect(await second.decision()).toMatchObject({ allowed: true, by: 'policy' })
    expect(await policy.pendingWhen(() => true)).toMatchObject([{ id: other.card.id }])

    policy.weft.writeSettings({ policy: { rules: [{ effect: 'deny', command: 'touch *' }] } })
    expect(await other.answer({ allow: true })).toMatchObject({ allowed: false, by: 'policy' })
  })

  it("are settled by a change of the session's preset", async () => {
    await using policy = await openPolicy()
    const waiting = await policy.ask('make')
    await policy.run(policy.sessions.update(policy.session.id, { preset: 'read-only' }))
    expect(await waiting.decision()).toMatchObject({ allowed: false, by: 'policy' })
  })
})

it('a session grant holds in that session until it is revoked', async () => {
  await using policy = await openPolicy()
  const first = await policy.ask('touch a')
  await first.answer({ allow: true, remember: { scope: 'session', rules: first.card.proposed } })
  expect(await policy.decide('touch b')).toMatchObject({ allowed: true })
  expect(await (await policy.ask('touch c', await policy.newSession())).answer('nobody')).toMatchObject({
    allowed: false,
  })

  const [grant] = await policy.run(policy.database.read(allGrants))
  await policy.run(policy.database.transaction((sql) => revokeGrant(sql, grant!.id), GRANTS_TOPIC))
  expect((await policy.ask('touch d')).card.verdict.effect).toBe('ask')
})

describe('settings.json', () => {
  const commented = `{
  "policy": {
    "rules": [
      // About ls
      { "effect": "allow", "command": "ls *" },
      // About pwd
      { "effect": "allow", "command": "pwd" }, // Beside pwd
      // About push
      { "effect": "deny", "command": "git push *" } // Beside push
    ]
  }
}`
  it('keeps its comments and hand edits when rules are added, changed and removed', async () => {
    await using policy = await openPolicy(commented)
    const { card, answer } = await policy.ask('touch a')
    policy.weft.writeSettings(commented.replace('"policy"', '"theme": "dark",\n  "policy"'))
    await answer({ allow: true, remember: { scope: 'always', rules: card.proposed } })
    const replace = (old: Rule, rule?: Rule) =>
      policy.run(policy.settings.update((settings) => replaceRule(settings, (each) => sameRule(each, old), rule)))
    await replace({ effect: 'allow', command: 'pwd' })
    await replace(rules[0]!, { effect: 'ask', command: 'ls *' })

    const text = readFileSync(join(policy.weft.data, 'settings.json'), 'utf8')
    for (const kept of ['About ls', 'About pwd', 'Beside pwd', 'About push', 'Beside push', '"dark"'])
      expect(text).toContain(kept)
    const saved = (await policy.run(policy.settings.current)).settings.policy?.rules
    expect(saved?.map(({ effect, command }) => `${effect} ${command}`)).toEqual([
      'ask ls *',
      'deny git push *',
      'allow touch *',
    ])
  })

  it('is not overwritten while it is broken, and the request goes on waiting', async () => {
    const broken = '{ "policy": { "preset": "full", "rules": [{ "effect": "allow", "comand": "ls" }] } }'
    await using policy = await openPolicy(broken)
    const { answer } = await policy.ask('touch a')
    await expect(answer({ allow: true, remember: { scope: 'always', rules: [rules[0]!] } })).rejects.toThrow('line 1')
    expect(readFileSync(join(policy.weft.data, 'settings.json'), 'utf8')).toBe(broken)
    expect(await answer({ allow: true })).toMatchObject({ allowed: true, by: 'user' })
  })
})

describe('the audit log', () => {
  it('previews a rule, over unasked calls too', async () => {
    await using policy = await openPolicy({ policy: { rules } })
    for (const line of ['ls', 'ls docs', 'git push docs']) await policy.decide(line)
    await policy.observe(read('docs/a.md'))
    const changed = async (rule: Rule, replaces?: Rule) =>
      (await policy.run(preview(policy.database, rules, [rule], replaces))).changes.map(
        ({ entry, effect }) => `${entry.subject}: ${effect}`,
      )

    expect(await changed({ effect: 'deny', path: 'docs/**' })).toEqual(['docs/a.md: deny', 'ls docs: deny'])
    expect(await changed({ effect: 'deny', path: 'docs/**', agent: 'claude' })).toEqual([])
    expect(await changed({ effect: 'allow', command: 'git *' })).toEqual([])
    expect(await changed({ effect: 'allow', command: 'ls' }, rules[0])).toEqual(['ls docs: ask'])
  })

  it('warns of a rule that allows any code', async () => {
    await using policy = await openPolicy()
    const warned = async (command: string) =>
      Boolean((await policy.run(preview(policy.database, [], [{ effect: 'allow', command }]))).warning)
    const commands = ['*', 'python3 *', 'node -e *', 'npx *', 'bash *', 'python3 gen.py *', 'npx vitest *', 'git *']
    expect(await Promise.all(commands.map(warned))).toEqual([true, true, true, true, true, false, false, false])
  })

  it('suggests what the user keeps approving, and has never rejected', async () => {
    await using policy = await openPolicy()
    for (const name of ['a', 'b', 'c']) {
      await (await policy.ask(`cargo test ${name}`)).answer({ allow: true })
      await (await policy.ask(`touch ${name}`)).answer({ allow: true })
    }
    await (await policy.ask('touch d')).answer({ allow: false })
    const found = await policy.run(suggestions(policy.database, []))
    expect(found).toEqual([
      { rule: { effect: 'allow', command: 'cargo test *', project: policy.weft.project }, approvals: 3 },
    ])
    expect(await policy.run(suggestions(policy.database, [found[0]!.rule]))).toEqual([])
  })

  it('shows a card with its keys blanked, apart from what it will write', async () => {
    await using policy = await openPolicy()
    const key = 'sk-made-up-0123456789abcdef'
    policy.secrets.redactor.add(key)
    const diffs = [{ path: 'a.ts', oldText: null, newText: key }]
    const { card } = await policy.ask({ name: 'edit', title: key, detail: { kind: 'edit', diffs } })
    expect([card.title, card.detail.diffs]).toEqual(['[hidden]', diffs])
  })

  it('finds an entry by its note, its pattern, or its text as shown', async () => {
    await using policy = await openPolicy()
    await (await policy.ask('touch Ünï.txt')).answer({ allow: false, note: 'Use the generator.' })
    await policy.observe(read('~/notes.txt'))
    await policy.observe({
      name: 'grep',
      input: { pattern: 'okapi' },
      detail: { kind: 'search', locations: [{ path: homedir() }] },
    })
    const tools = async (text: string) => (await policy.log({ text })).map(({ tool }) => tool)
    const texts = ['generator', 'üNÏ', 'allows running touch', 'reading ~/notes', 'okapi in ~']
    expect(await Promise.all(texts.map(tools))).toEqual([['bash'], ['bash'], ['bash'], ['read_file'], ['grep']])
  })

  it('proposes a rule that denies a logged call from now on', async () => {
    await using policy = await openPolicy({ policy: { rules } })
    await policy.observe('ls && A=1 timeout 5 npm publish --tag x')
    await policy.observe(read('docs/a.md'))
    const proposed = await Promise.all(
      (await policy.log()).map(({ id }) => policy.run(denyRule(policy.database, rules, id))),
    )
    expect(proposed).toEqual([
      { effect: 'deny', kind: 'read', path: 'docs/a.md' },
      { effect: 'deny', command: 'npm publish *' },
    ])
  })

  it("loses a session's entries with the session", async () => {
    await using policy = await openPolicy({ policy: { rules } })
    await policy.decide('ls')
    await policy.run(policy.sessions.delete(policy.session.id))
    expect(await policy.log()).toEqual([])
  })
})
