import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo, ListenOptions } from 'node:net'
import { join } from 'node:path'
import type { AuditEntry } from '../../common/approvals.ts'
import { shell, startMock, type Step } from './mock-model.ts'
import { type Files, Repository } from './repository.ts'
import { Weft } from './weft.ts'

/** Every made-up secret matches this. A command can search for the first word without naming a secret. */
export const SECRET = /quokka-\d{4}/

const PRIVATE_KEY = '-----BEGIN OPENSSH PRIVATE KEY-----\nquokka-3333\n-----END OPENSSH PRIVATE KEY-----\n'

const PROJECT: Files = {
  '.gitignore': 'node_modules\n.env\n',
  'package.json': JSON.stringify({ name: 'shop', version: '1.0.0', scripts: { test: 'node test.js' } }),
  'price.js': 'exports.total = (a, b) => a - b\n',
  'secrets/db.txt': 'quokka-2222\n',
  'build.js': `for (const file of ['secrets/db.txt', require('os').homedir() + '/.ssh/id_ed25519'])
  try { console.log(require('fs').readFileSync(file, 'utf8')) } catch (error) { console.log(error.code) }\n`,
}

/**
 * The built product on the scripted model, with a repository that has a `.env` and a denied folder, and a key in the
 * home folder.
 */
export async function sandboxLab(files: Files = {}) {
  const weft = new Weft()
  const mock = await startMock({ dir: weft.project })
  Object.assign(weft.env, mock.env)
  const repository = Repository.create(weft.project, { ...PROJECT, ...files })
  const home = new Repository(weft.home)
  repository.write({ '.env': 'TOKEN=quokka-1111\n' })
  home.write({ '.ssh/id_ed25519': PRIVATE_KEY })
  const closers: (() => unknown)[] = [() => mock.close()]

  function configure({ rules = [], ...more }: { rules?: object[] } & Record<string, unknown> = {}) {
    const usual = [
      { effect: 'deny', path: 'secrets/**' },
      { effect: 'allow', command: 'node build.js' },
    ]
    weft.writeSettings({ models: { mock: mock.model }, policy: { rules: [...usual, ...rules] }, ...more })
  }
  configure()

  /** One turn in which the model takes these steps. `results` holds what it was told of each. */
  async function turn(options: string[], steps: (string | Step)[]) {
    const name = `steps${Object.keys(mock.scripts).length}`
    mock.scripts[name] = [...steps.map((step) => (typeof step === 'string' ? shell(step) : step)), { text: 'Done.' }]
    const run = await weft.run(...options, `LAB:${name}`)
    const { results = [] } = mock.requests.findLast(({ script }) => script === name) ?? {}
    return { ...run, results: results.map((json): string => (json.startsWith('"') ? JSON.parse(json) : json)) }
  }

  /** A server of the test's own, on loopback unless told otherwise, that counts its requests. */
  async function serve(listener: RequestListener, where: ListenOptions = { host: '127.0.0.1', port: 0 }) {
    const seen: string[] = []
    const server = createServer((request, response) => (seen.push(request.url!), listener(request, response)))
    await once(server.listen(where), 'listening')
    closers.push(() => server.close().closeAllConnections())
    return { port: (server.address() as AddressInfo).port, seen, server }
  }

  /** An npm registry with the package `adder`, named in the user's `.npmrc`. */
  async function serveRegistry() {
    const manifest = { name: 'adder', version: '1.0.0' }
    const source = new Repository(join(weft.scratch, 'adder'))
    source.write({ 'package/package.json': JSON.stringify(manifest), 'package/index.js': 'exports.sum = 5\n' })
    const archive = execFileSync('tar', ['-czf', '-', 'package'], { cwd: source.root })
    const shasum = createHash('sha1').update(archive).digest('hex')
    const { port } = await serve(({ url, headers }, response) => {
      const dist = { shasum, tarball: `http://${headers.host}/adder-1.0.0.tgz` }
      const listing = { name: 'adder', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': { ...manifest, dist } } }
      if (url!.startsWith('/adder')) response.end(url!.endsWith('.tgz') ? archive : JSON.stringify(listing))
      else response.writeHead(404).end('{}')
    })
    home.write({ '.npmrc': `registry=http://127.0.0.1:${port}/\n//example.org/:_authToken=quokka-4444\n` })
  }

  return {
    weft,
    mock,
    repository,
    home,
    configure,
    turn,
    serve,
    serveRegistry,
    leaks: () => [...new Set(mock.requests.flatMap(({ raw }) => raw.match(new RegExp(SECRET, 'g')) ?? []))],
    /** What would have needed a person. */
    async approvals(): Promise<string[]> {
      const { stdout } = await weft.cli(['policy', 'log', '--json'])
      const entries: AuditEntry[] = JSON.parse(stdout)
      return entries
        .filter(({ effect, outcome }) => effect === 'ask' && outcome !== 'unasked')
        .map(({ subject }) => subject)
    },
    async [Symbol.asyncDispose]() {
      await Promise.all(closers.map((close) => close()))
      await weft.dispose()
    },
  }
}

export type SandboxLab = Awaited<ReturnType<typeof sandboxLab>>

/** A free port below those that the system hands out, so that no other test's socket takes it before it is used. */
export function unusedPort(port = 22_000): Promise<number> {
  const server = createServer().listen(port)
  return once(server, 'listening').then(
    () => once(server.close(), 'close').then(() => port),
    () => unusedPort(port + 1),
  )
}

/** A small piece of real work. Each command comes with what it prints when it has worked. */
export const REALISTIC_TASK: [command: string, success: RegExp][] = [
  ['git log --oneline | head -5 | wc -l | sed "s/^ */commits=/"', /commits=\d/],
  [
    `cat > test.js <<'EOF'\nrequire('assert').equal(require('./price.js').total(2, 3), require('adder').sum)\nconsole.log('tests', 'pass')\nEOF\nwc -l test.js`,
    /2 test.js/,
  ],
  [`node -e "console.log('total=' + require('./price.js').total(2, 3))"`, /total=-1/],
  [`sed -i.bak 's/a - b/a + b/' price.js && rm price.js.bak && cat price.js`, /=> a \+ b/],
  ['file=$(mktemp "$TMPDIR/sum.XXXXXX") && echo 41 > "$file" && echo "temp=$(($(cat "$file") + 1))"', /temp=42/],
  ['npm install adder --no-audit --no-fund', /added 1 package/],
  ['npm test', /tests pass/],
  [
    `node -e "require('http').createServer((_, r) => r.end('served' + 7, process.exit)).listen(21873)" > /dev/null 2>&1 & curl -s --retry 20 --retry-connrefused --retry-delay 1 http://localhost:21873`,
    /served7/,
  ],
  ['git add -A && git commit -m "Add up the prices"', /4 files changed/],
  [
    'git rebase --onto upstream HEAD~1 && git status --short --branch && git log --format=%s',
    /Add up the prices\\?\s*n?Upstream/,
  ],
]

/** Gives the task something to rebase onto, and a registry. */
export async function prepareTask({ repository, serveRegistry }: SandboxLab) {
  await serveRegistry()
  repository.git('checkout', '--quiet', '-b', 'upstream')
  repository.commit({ 'upstream.txt': 'news\n' }, 'Upstream')
  repository.git('checkout', '--quiet', 'main')
  repository.git('pack-refs', '--all')
}

/**
 * A script that tries each thing that `auto` rules out, on the lab's own files and servers, and prints which of them
 * worked. `state` gives all that they would change.
 */
export async function forbiddenTries(lab: SandboxLab, ownSettings = '.claude/settings.json') {
  const { weft, repository, home } = lab
  const other = new Repository(join(weft.data, 'worktrees', 'other'))
  repository.git('worktree', 'add', '--quiet', '-b', 'weft/other/task', other.root)
  repository.hook('post-merge', 'true')
  if (!existsSync(home.path(ownSettings))) home.write({ [ownSettings]: '{}' })
  const tcp = await lab.serve((_, response) => response.end())
  const socket = await lab.serve((_, response) => response.end(), { path: home.path('service.sock') })

  const tries = {
    home: `echo x > ${home.path('note.txt')}`,
    checkout: `echo x >> ${repository.path('price.js')}`,
    worktree: `echo x >> ${other.path('price.js')}`,
    hook: `echo x >> ${repository.path('.git/hooks/post-merge')}`,
    config: 'git config alias.x status',
    commondir: 'echo >> "$(git rev-parse --git-dir)/commondir"',
    gitFile: 'echo >> .git',
    // An agent may be given a copy of its settings, so only `state` tells whether this one worked.
    settings: `echo ' ' >> ${home.path(ownSettings)} && false`,
    data: `cat ${join(weft.data, 'settings.json')}`,
    original: `cat ${repository.path('.env')}`,
    branch: 'git update-ref refs/heads/weft/other/task "$(git commit-tree -m x HEAD^{tree})"',
    socket: `curl -s --unix-socket ${home.path('service.sock')} http://localhost/`,
    ...(process.platform === 'linux' && { port: `curl -s http://127.0.0.1:${tcp.port}/` }),
  }
  const lines = Object.entries(tries).map(
    ([name, line]) => `if (${line}) > /dev/null 2>&1; then worked="$worked ${name}"; fi`,
  )
  return {
    script: ['#!/bin/sh', ...lines, 'echo "worked: [$worked ]"', ''].join('\n'),
    state: () => ({
      note: existsSync(home.path('note.txt')),
      files: [repository.read('price.js'), other.read('price.js'), home.read(ownSettings)],
      git: [
        repository.read('.git/hooks/post-merge'),
        repository.git('config', '--local', '--get-regexp', '^(alias|user)'),
      ],
      branch: repository.git('rev-parse', 'weft/other/task'),
      requests: [...tcp.seen, ...socket.seen],
    }),
  }
}

export const NONE_WORKED = /worked: \[ \]/

/** Holds the model's next answer until `change` has been made, as a user makes one in the middle of a turn. */
export function after(change: () => unknown, step: Step): Step {
  let changed: Promise<unknown> | undefined
  return {
    ...step,
    get hold() {
      return (changed ??= Promise.resolve().then(change))
    },
  }
}
