import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import type { ToolRequest } from '../../../common/approvals.ts'
import type { Preset, Rule } from '../../../common/rules.ts'
import type { Refusal } from '../../../common/transcript/index.ts'
import { assess, requestFor } from '../../../main/policy/assess.ts'
import { connectionRequest } from '../../../main/policy/connections.ts'
import type { Enclosure } from '../../../main/policy/engine/enclosure.ts'
import { Disk } from '../../../main/policy/files/disk.ts'
import { placeOf } from '../../../main/policy/files/place.ts'
import { openingFor } from '../../../main/policy/opening.ts'
import { pathRulesOf } from '../../../main/policy/path-rules.ts'
import { intendedPreset } from '../../../main/policy/preset.ts'
import { onWindows } from '../../support/systems.ts'
import { allow, deny, edit, fetching, read, scratchProject } from './scratch-project.ts'

const { root, project, dataFolder } = scratchProject({
  '.env': 'KEY=1',
  '.env.example': '',
  '.env.test': 'A=1',
  '.npmrc': 'save-exact=true',
})
const session = { cwd: project, project, agent: 'claude' }
const secrets: Rule = { effect: 'deny', path: 'secrets/**' }
const confined: Enclosure = {
  confines: true,
  covers: 'agent',
  writable: [root],
  hides: (path) => path.endsWith('.env'),
}

const command = (text: string) => requestFor({ type: 'command', text })
const outside = (text: string): ToolRequest => ({ ...command(text), outside: true })
const judged = (
  request: ToolRequest,
  rules: Rule[] = [],
  preset: Preset = 'auto',
  enclosure: Enclosure | null = confined,
) =>
  assess(request, {
    state: { settings: { policy: { rules } }, policyUnknown: false },
    dataFolder,
    session: { ...session, preset },
    enclosure: enclosure ?? undefined,
  })
const effect = (...args: Parameters<typeof judged>) => judged(...args).verdict.effect

// Windows has no sandbox, and so no auto.
describe.skipIf(onWindows)('under auto', () => {
  it.each([
    ['npm install && npm test | tail -5', 'allow'],
    ['for f in $(ls); do sed -i s/a/b/ "$f"; done', 'allow'],
    ['f() { cat "$1"; }; f $SOMEWHERE', 'allow'],
    ['grep -r word .', 'allow'],
    ['curl https://example.org', 'allow'],
    ['cat /etc/hosts ~/notes.txt', 'allow'],
    [`echo a > ${root}/scratch.txt`, 'allow'],
    ['cp .env.example docs/.env', 'allow'],
    ['echo A=1 > .env.local && cat .env.test .npmrc', 'allow'],
    ['grep -r word ~', 'allow'],
    ['echo a > .envrc', 'ask'],
    ['echo a > ~/notes.txt', 'ask'],
    [`touch ${dataFolder}/x`, 'ask'],
    ['cat .env', 'ask'],
    ['echo x >> .git/config', 'ask'],
    ['cat secrets/db.txt', 'deny'],
  ])('%s: %s', (line, expected) => expect(effect(command(line), [secrets])).toBe(expected))

  it('only a command rule makes an unclear line ask', () => {
    expect(effect(command('git $WHAT'), [secrets, { effect: 'deny', host: 'example.org' }])).toBe('allow')
    expect(effect(command('git $WHAT'), deny('git push'))).toBe('ask')
    expect(effect(command('ls $WHAT'), deny('git push'))).toBe('allow')
  })

  it.each([null, { ...confined, confines: false }])(
    'a process that is not confined is judged as under edit',
    (wider) => {
      expect(judged(command('npm test'), [], 'auto', wider)).toMatchObject({
        preset: 'edit',
        verdict: { effect: 'ask' },
      })
      expect(effect(edit('src/main.ts'), [], 'auto', wider)).toBe('allow')
    },
  )

  it('a tool that the sandbox does not cover keeps to what a command could do, and a fetch or an MCP tool asks', () => {
    const worker: Enclosure = { ...confined, covers: 'commands', temp: join(root, 'temp') }
    const reads = ['/usr/bin/env', '/proc/1/cmdline', join(dataFolder, 'settings.json')]
    expect(reads.map((path) => effect(read(path), [], 'auto', worker))).toEqual(['allow', 'ask', 'ask'])
    const search: ToolRequest = { name: 'grep', detail: { kind: 'search', locations: [{ path: '/' }] } }
    expect(effect(search, [], 'auto', worker)).toBe('ask')
    expect(effect(edit(join(root, 'temp/a')), [], 'auto', worker)).toBe('allow')
    expect(effect(edit(join(root, 'scratch.txt')), [], 'auto', worker)).toBe('ask')
    expect(['.env.local', '.env.test'].map((path) => effect(edit(path), [], 'auto', worker))).toEqual(['allow', 'ask'])
    expect(effect(fetching('https://example.org'))).toBe('ask')
    expect(effect({ name: 'create_issue', detail: { kind: 'other', command: 'ls' } })).toBe('ask')
  })

  it('is the default in a worktree for the agents that are known to work confined', () => {
    const settings = { agents: { mine: { command: 'mine' }, writer: { systemPrompt: 'Write.' } } }
    const inWorktree = (agent: string) =>
      intendedPreset({ ...session, agent, worktree: { root, branch: 'b' } }, settings)
    expect(['coder', 'writer', 'codex', 'mine', 'cline'].map(inWorktree)).toEqual([
      'auto',
      'auto',
      'auto',
      'edit',
      'edit',
    ])
    expect(intendedPreset(session, settings)).toBe('ask')
  })
})

describe('a command that leaves the sandbox', () => {
  const push: Rule = { effect: 'allow', command: 'git push *', outside: true }

  it('needs an outside rule for each of its parts', () => {
    expect(effect(outside('git push'), allow('git push *', '*'))).toBe('ask')
    expect(effect(outside('git push'), [push])).toBe('allow')
    expect(effect(outside('git push | tee log'), [push, ...allow('tee *')])).toBe('ask')
    expect(effect(outside('git push $X'), [push])).toBe('ask')
    expect(effect(outside('git push -f'), [push, ...deny('git push --force')])).toBe('deny')
  })

  it('runs under full unless it names a secret file, and never under read-only', () => {
    expect(['npm test', 'cat .env'].map((line) => effect(outside(line), [], 'full'))).toEqual(['allow', 'ask'])
    expect(effect(outside('npm test'), [], 'read-only')).toBe('deny')
  })
})

describe('a connection', () => {
  it.each([
    ['127.0.0.1:5432', 'localhost', 5432, 'allow'],
    ['localhost:5432', '::1', 5432, 'allow'],
    ['localhost:5432', 'localhost', 6379, 'ask'],
    ['example.org:443', 'example.org', 443, 'allow'],
    ['example.org:443', 'example.org', 8443, 'ask'],
    ['example.org', 'example.org#.other.org', 443, 'ask'],
    ['*.example.org', 'cdn.example.org', 22, 'allow'],
  ])('with a rule for %s, to %s on %i: %s', (host, name, port, expected) =>
    expect(effect(connectionRequest(name, port), [{ effect: 'allow', host }])).toBe(expected),
  )

  it('is proposed with its port, unless that is the usual one of another machine', () => {
    const proposed = (host: string, port: number) => judged(connectionRequest(host, port)).propose()[0]?.host
    expect([proposed('a.org', 443), proposed('a.org', 22), proposed('localhost', 80)]).toEqual([
      'a.org',
      'a.org:22',
      'localhost:80',
    ])
  })
})

it('a refusal is opened by the narrowest rule that works, unless it is denied or protected', () => {
  const opening = (refusal: Refusal, ...rules: Rule[]) =>
    openingFor(refusal, {
      state: { settings: { policy: { rules: [secrets, ...rules] } }, policyUnknown: false },
      dataFolder,
      session,
    })
  const env: Refusal = { type: 'read', path: join(project, '.env') }
  const rule: Rule = { effect: 'allow', kind: 'read', path: '.env', project }
  expect([opening(env), opening(env, rule)]).toEqual([{ state: 'closed', rule }, { state: 'open' }])
  expect(opening({ type: 'write', path: join(root, 'home/out/new.txt') })).toMatchObject({ rule: { path: '~/out/**' } })
  expect(opening({ type: 'write', path: join(root, 'home/new.txt') })).toMatchObject({ rule: { path: '~/new.txt' } })
  expect(opening({ type: 'host', host: '127.0.0.1:5432' })).toMatchObject({ rule: { host: '127.0.0.1:5432' } })
  expect(opening({ type: 'read', path: join(project, 'secrets/db.txt') })).toEqual({ state: 'denied' })
  expect(opening({ type: 'write', path: join(project, '.git/config') })).toEqual({ state: 'denied' })
})

it('the sandbox is given the rules that are about a path or a port alone', () => {
  const disk = new Disk()
  const rules: Rule[] = [
    secrets,
    { effect: 'deny', path: '**/*.sql' },
    { effect: 'deny', path: 'src', command: 'rm' },
    { effect: 'deny', path: 'docs', kind: 'edit' },
    { effect: 'allow', path: '.env', kind: 'read' },
    { effect: 'allow', path: '**/*.pem', kind: 'read' },
    { effect: 'allow', path: '~/out/**', kind: 'edit' },
    { effect: 'allow', host: 'localhost:5432' },
    { effect: 'allow', host: 'example.org:22' },
  ]
  expect(pathRulesOf(rules, placeOf(session, dataFolder, disk), disk)).toEqual({
    denied: [{ base: join(project, 'secrets') }, { base: project, glob: '**/*.sql' }],
    readOnly: [{ base: join(project, 'docs') }],
    opened: [join(project, '.env')],
    writable: [{ base: join(root, 'home/out') }],
    ports: [5432],
  })
})
