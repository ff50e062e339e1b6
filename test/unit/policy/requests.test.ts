import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { Disk } from '../../../main/policy/files/disk.ts'
import { placeOf } from '../../../main/policy/files/place.ts'
import { guardOf } from '../../../main/policy/files/protected-files.ts'
import { worktreesOf } from '../../../main/storage/data-folder.ts'
import { type Rule, ruleProblem } from '../../../common/rules.ts'
import type { ToolDetail } from '../../../common/transcript/index.ts'
import { assess } from '../../../main/policy/assess.ts'
import { starterRules } from '../../../main/policy/starter-rules.ts'
import { allow, deny, edit, fetching, makeFiles, read, scratchProject } from './scratch-project.ts'

const { assessment, effect, project, root, dataFolder } = scratchProject({
  'web/package.json': '{"scripts":{"test":"vitest","lint":"oxlint","lint:fix":"oxlint --fix","deploy":"x"}}',
  'web/src/a.ts': '',
  'app/[id]/page.tsx': '',
  'docs/out': '-> ../../other',
  'nested/.git': 'gitdir: ../store',
  'store/config': '',
})
const tool = (name: string, detail: ToolDetail = { kind: 'other' }) => ({ name, detail })

describe('presets', () => {
  const requests = [
    read('src/main.ts'),
    edit('src/main.ts'),
    'make',
    fetching('https://a.org'),
    read('../other/file'),
    edit('../other/file'),
    tool('create_issue'),
  ]
  it.each([
    ['read-only', 'allow deny deny ask ask deny ask'],
    ['ask', 'allow ask ask ask ask ask ask'],
    ['edit', 'allow allow ask ask ask ask ask'],
    ['full', 'allow allow allow allow allow allow allow'],
  ] as const)('%s decides what no rule matches', (preset, expected) => {
    expect(requests.map((request) => effect(request, [], preset)).join(' ')).toBe(expected)
  })

  it('read-only is a ceiling', () => {
    const rules: Rule[] = [...allow('echo *'), { effect: 'allow', path: 'docs/**' }, { effect: 'ask', path: 'src/**' }]
    const verdicts = ['echo a', 'echo a > docs/a.md', edit('src/main.ts'), edit('.env'), read('.env')]
    expect(verdicts.map((request) => effect(request, rules, 'read-only'))).toEqual([
      'ask',
      'deny',
      'deny',
      'deny',
      'ask',
    ])
  })

  it('everything asks while the policy cannot be read, and what denies still denies', () => {
    const state = {
      settings: { policy: { rules: [{ effect: 'deny', path: 'secrets/**' } as const] } },
      policyUnknown: true,
    }
    const judged = (request: ReturnType<typeof read>, preset: 'full' | 'read-only') =>
      assess(request, { state, dataFolder, session: { cwd: project, project, preset } }).verdict.effect
    expect([
      judged(read('src/main.ts'), 'full'),
      judged(read('secrets/db.txt'), 'full'),
      judged(edit('a'), 'read-only'),
    ]).toEqual(['ask', 'deny', 'deny'])
  })
})

describe('rules', () => {
  it('give the strictest verdict in any order', () => {
    const rules: Rule[] = [...allow('git *'), { effect: 'ask', command: 'git push *' }, ...deny('git push --force *')]
    for (const order of [rules, rules.toReversed()])
      expect(['git log', 'git push', 'git push --force'].map((line) => effect(line, order))).toEqual([
        'allow',
        'ask',
        'deny',
      ])
  })

  it('apply only when all their fields match', () => {
    const rules: Rule[] = [{ effect: 'allow', kind: 'edit', path: 'docs/**', agent: 'coder', project }]
    expect(effect(edit('docs/a.md'), rules)).toBe('allow')
    expect(effect(edit('docs/a.md'), rules, 'ask', { agent: 'claude' })).toBe('ask')
    expect(effect(edit('docs/a.md'), rules, 'ask', { cwd: join(root, 'other'), project: join(root, 'other') })).toBe(
      'ask',
    )
    expect(effect(tool('rm', { kind: 'delete', locations: [{ path: 'docs/a.md' }] }), rules)).toBe('ask')
    expect(effect(edit('docs/out/file'), rules)).toBe('ask')

    const both: Rule[] = [
      { effect: 'allow', command: 'rm *', path: 'docs/**' },
      { effect: 'deny', command: 'cp *', path: 'src/**' },
    ]
    const lines = ['rm -f docs/a.md', 'rm docs/a.md src/main.ts', 'cp a src/b', 'cp a b']
    expect(lines.map((line) => effect(line, both))).toEqual(['allow', 'ask', 'deny', 'ask'])
  })

  it.each([
    ['secrets', 'secrets/db.txt'],
    ['./secrets/', 'secrets/db.txt'],
    ['**/*.txt', 'a/.b/.c.txt'],
    ['{secrets,keys}/*', 'keys/a'],
    ['app/[id]/**', 'app/[id]/page.tsx'],
    ['app/(admin)/**', 'app/(admin)/page.tsx'],
    ['~/*.txt', '../home/notes.txt'],
    ['/**/file', 'docs/out/file'],
    ['docs/**', 'docs/out/file'],
    ['docs/out/**', '../other/file'],
    ['../other/**', '../other/file'],
    ['secrets/*', 'secrets/a\nb'],
  ])('for the path %s cover %j', (path, file) => {
    expect(effect(read(file), [{ effect: 'deny', path }], 'full')).toBe('deny')
    expect(effect(read('src/main.ts'), [{ effect: 'deny', path }], 'full')).toBe('allow')
  })

  it.each([
    ['https://DOCS.python.org.:8443/a', 'allow'],
    ['http://a.b.python.org', 'allow'],
    ['http://localhost:3000/', 'allow'],
    ['http://localhost:4000/', 'ask'],
    ['https://evilpython.org', 'ask'],
    ['https://docs.python.org@example.com/', 'ask'],
    ['https://docs.python.org\\@example.com/', 'ask'],
    ['https://example.com/docs.python.org?.python.org', 'ask'],
    ['file://docs.python.org/etc/passwd', 'ask'],
    [`file://${project}/.env`, 'ask'],
    ['not a url', 'ask'],
  ])('for hosts judge %s', (url, expected) => {
    expect(
      effect(fetching(url), [
        { effect: 'allow', host: '*.python.org' },
        { effect: 'allow', host: 'localhost:3000' },
      ]),
    ).toBe(expected)
  })

  it('that cannot mean what they seem to are refused', () => {
    const wrong: Omit<Rule, 'effect'>[] = [
      {},
      { command: "echo 'a" },
      { command: 'a && b' },
      { host: 'https://a.org' },
      { path: '!a' },
      { project: 'app' },
    ]
    expect(wrong.filter((fields) => !ruleProblem({ effect: 'allow', ...fields }))).toEqual([])
    expect(ruleProblem({ effect: 'allow', command: "sh -c 'a && b'" })).toBeUndefined()
  })
})

describe('a request that reduces to nothing', () => {
  it('is allowed only by a tool rule or full', () => {
    expect(effect(tool('create_issue'), [{ effect: 'allow', kind: 'other' }], 'edit')).toBe('ask')
    expect(effect(tool('create_issue'), [{ effect: 'allow', tool: 'create_issue' }])).toBe('allow')
    expect(effect(tool('mcp__github__create_issue'), [{ effect: 'ask', tool: 'create_issue' }], 'full')).toBe('ask')
    expect(effect(tool('lookup', { kind: 'read' }), [])).toBe('ask')
  })

  it('is allowed when it only thinks', () =>
    expect(effect(tool('plan', { kind: 'think' }), [], 'read-only')).toBe('allow'))

  it('is not understood when it is a command or an edit', () => {
    for (const kind of ['execute', 'edit'] as const) {
      expect(effect(tool('x', { kind }), [{ effect: 'allow', kind }], 'edit')).toBe('ask')
      expect(effect(tool('x', { kind }), [{ effect: 'deny', path: 'secrets/**' }], 'full')).toBe('ask')
      expect(effect(tool('x', { kind }), [], 'full')).toBe('allow')
    }
  })

  it('is judged by its command or diff, whatever kind it claims', () => {
    expect(effect(tool('List files', { kind: 'read', command: 'git push' }), deny('git push *'))).toBe('deny')
    expect(effect(tool('plan', { kind: 'think', diffs: [{ path: 'a', oldText: null, newText: '' }] }), [])).toBe('ask')
  })
})

describe('protected files', () => {
  it.each(['.env.production', 'a/.ENV', 'id_rsa', 'tls.key', '.npmrc', '~/.aws/credentials', '../data/secrets.json'])(
    '%s asks to be read',
    (path) => expect(effect(read(path), [{ effect: 'allow', path: '/**' }], 'full')).toBe('ask'),
  )

  it.each([
    '.git',
    '.git/config',
    '.claude/settings.local.json',
    '.qwen/settings.json',
    '~/.codex/rules/default.rules',
    'opencode.json',
    '../data/settings.json',
  ])('%s may be read, and asks to be changed', (path) =>
    expect([effect(read(path), [], 'full'), effect(edit(path), [], 'full')]).toEqual(['allow', 'ask']),
  )

  it.each([
    '.env.example',
    'id_rsa.pub',
    '.gitignore',
    '.github/workflows/ci.yml',
    'src/env.ts',
    '.claude/commands/a.md',
  ])('%s is ordinary', (path) => expect(effect(edit(path), [], 'edit')).toBe('allow'))

  it('are the reason given, where a command also lacks a rule', () =>
    expect(assessment('make && cat .env', []).verdict.reason).toContain('`.env` is protected'))

  it('are not deleted with the folder that holds them', () => {
    const deleting = (path: string) => effect(tool('delete', { kind: 'delete', locations: [{ path }] }), [], 'edit')
    expect(['.', 'src'].map(deleting)).toEqual(['ask', 'allow'])
  })

  it('include the git directory that .git points to', () => {
    expect(effect(edit('../store/config'), [], 'full', { cwd: join(project, 'nested') })).toBe('ask')
  })

  it('are allowed by a rule that names them without a wildcard', () => {
    const rules: Rule[] = [
      { effect: 'allow', kind: 'read', path: '.env' },
      { effect: 'allow', path: '.env.*' },
      ...allow('cat *', 'rm *'),
    ]
    const requests = [read('.env'), 'cat .env', 'rm .env', edit('.env'), read('.env.local')]
    expect(requests.map((request) => effect(request, rules, 'edit'))).toEqual(['allow', 'allow', 'ask', 'ask', 'ask'])
  })
})

describe('in a worktree', () => {
  const cwd = join(dataFolder, 'worktrees/one')
  makeFiles(cwd, { '.git': `gitdir: ${project}/.git/worktrees/one`, 'src/main.ts': '' })
  const session = { cwd, worktree: { root: cwd, branch: 'one' } }

  it('a session starts at edit, and only its own folder is open to it', () => {
    expect(effect(edit('src/main.ts'), [], undefined, session)).toBe('allow')
    expect(effect(edit(`${project}/src/main.ts`), [], undefined, session)).toBe('ask')
    expect(['../two/a', '.git'].map((path) => effect(edit(path), [], 'full', session))).toEqual(['ask', 'ask'])
  })

  it("a denied file is denied in another session's worktree too", () => {
    makeFiles(project, { '.git/worktrees/two/commondir': '../..' })
    const link = { '.git': `gitdir: ${project}/.git/worktrees/two` }
    for (const folder of [join(dataFolder, 'worktrees/two'), join(project, 'trees/two')]) makeFiles(folder, link)
    const rules: Rule[] = [{ effect: 'deny', path: 'secrets/**' }]
    expect(effect('cat ../two/secrets/db.txt', rules, 'full', session)).toBe('deny')
    expect(effect(read('trees/two/secrets/db.txt'), rules)).toBe('deny')
    expect(effect(read('../two/src/main.ts'), rules, 'edit', session)).toBe('ask')
  })

  it("the project's rules hold", () => {
    const rules: Rule[] = [
      { effect: 'deny', path: `${project}/src/**` },
      { effect: 'deny', path: 'secrets/**' },
      { effect: 'allow', command: 'make', project },
    ]
    const requests = [read('src/main.ts'), read(`${project}/secrets/db.txt`), 'make']
    expect(requests.map((request) => effect(request, rules, 'ask', session))).toEqual(['deny', 'deny', 'allow'])
  })
})

describe('the proposed rule', () => {
  const proposed = (request: Parameters<typeof assessment>[0], rules = allow('ls *')) =>
    assessment(request, rules)
      .propose()
      .map(({ command, kind, path, host, tool }) => command ?? host ?? tool ?? `${kind} ${path}`)

  it.each([
    ['ls && touch a b', ['touch *']],
    ['npm test --watch', ['npm test *']],
    ['npm run build -- -w', ['npm run build *']],
    ['git commit -m "a b" && git -C x log', ['git commit *', 'git -C x log']],
    ['python3 tools/gen.py a', ['python3 tools/gen.py *']],
    ['python -m pytest -q', ['python -m pytest *']],
    ['node -e "a(1)"', ["node -e 'a(1)'"]],
    ['timeout 60 cargo test x', ['timeout 60 cargo test *']],
    ['npx vitest run a', ['npx vitest run *']],
    ['sudo rm -rf build', ['sudo rm -rf build']],
    ['bash -c "make; make b"', ["bash -c 'make; make b'"]],
    ['CI=1 make build', ['CI=1 make build *']],
    ['ls > docs/list.txt', ['edit docs/**']],
    ['ls .env', ['read .env']],
    ['sed -n 1,9p a', ['sed -n *']],
    ['python', []],
    ['ls | sh', []],
    ['sudo', []],
    ['touch $X', []],
  ])('for %s is %j', (line, expected) => expect(proposed(line)).toEqual(expected))

  it('covers files, hosts and tools', () => {
    const requests = [edit('README.md'), edit('app/[id]/page.tsx'), fetching('https://a.org/x'), tool('create_issue')]
    expect(requests.flatMap((request) => proposed(request))).toEqual([
      'edit README.md',
      'edit app/\\[id\\]/**',
      'a.org',
      'create_issue',
    ])
  })

  it('is none when an ask rule would outweigh it', () =>
    expect(proposed('make', [{ effect: 'ask', command: 'make' }])).toEqual([]))
})

it("starter rules cover looking around and the project's checks, and not its other scripts", () => {
  const rules = starterRules(project)
  const ordinary = [
    'cd web && npm test 2>&1 | tail -20',
    'cd web && npm run lint',
    'git --no-pager log --oneline | head',
    "nl -ba src/main.ts | sed -n '1,20p'",
    "[ -d src ] && printf '%s' a/b | cut -d / -f1 | tr / _",
  ]
  const others = ['npm run deploy', 'npm run lint:fix', 'npm test --script-shell=./x', 'git branch -D main']
  expect(ordinary.filter((line) => effect(line, rules) !== 'allow')).toEqual([])
  expect(others.filter((line) => effect(line, rules) !== 'ask')).toEqual([])
})

it.each([
  ['NFC', 'NFD'],
  ['NFD', 'NFC'],
])('a rule with accents in %s denies a request in %s', (ruleForm, requestForm) => {
  const rules: Rule[] = [
    ...['privé/**', '**/*.clé'].map((path): Rule => ({ effect: 'deny', path: path.normalize(ruleForm) })),
    ...deny('make déploie'.normalize(ruleForm), 'just publié*'.normalize(ruleForm)),
  ]
  const lines = ['cat privé/a', 'cat src/a.clé', 'make déploie', 'just publié-tout', 'cat public/a']
  const effects = lines.map((line) => effect(line.normalize(requestForm), rules, 'full'))
  expect(effects).toEqual(['deny', 'deny', 'deny', 'deny', 'allow'])
})

it("other tasks' worktrees are protected where they lie outside the data folder", () => {
  const spaced = join(root, 'Application Support/weft')
  const [own, other] = ['one', 'two'].map((name) => join(worktreesOf(spaced), name)) as [string, string]
  const place = placeOf({ cwd: own, project, worktree: { root: own, branch: 'one' } }, spaced, new Disk())
  expect(other.startsWith(spaced)).toBe(false)
  expect([own, other].map((folder) => guardOf(join(folder, 'a.txt'), place))).toEqual([undefined, 'power'])
})
