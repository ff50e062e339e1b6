// Coder in a worktree, with default settings and nobody to ask, on each toolchain that this machine has.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import which from 'which'
import { type Files, Repository } from '../support/repository.ts'
import { type SandboxLab, sandboxLab } from '../support/sandbox-lab.ts'
import { husky, pnpm } from './install.ts'
import { requireIsolation } from './isolation.ts'

requireIsolation()

const lacking = (program: string) => ({
  skip: !which.sync(program, { nothrow: true }) && `${program} is not installed`,
})

/** Serves files as a package registry does, and gives its address. */
async function serveFiles({ serve }: SandboxLab, files: (url: string) => Record<string, string | Buffer>) {
  const { port } = await serve(({ url, headers }, response) => {
    const body = files(`http://${headers.host}`)[url!]
    response.writeHead(body === undefined ? 404 : 200, { 'content-type': 'text/html' }).end(body)
  })
  return `http://127.0.0.1:${port}`
}

function packed({ weft }: SandboxLab, files: Files, command: string) {
  const source = new Repository(join(weft.scratch, 'source'))
  source.write(files)
  execFileSync('sh', ['-c', command], { cwd: source.root })
  return readFileSync(source.path('archive'))
}

async function worksUnasked(lab: SandboxLab, steps: [string, RegExp][], options: string[] = []) {
  const atHome = readdirSync(lab.weft.home, { recursive: true })
  const lines = steps.map(([line]) => line)
  const { results, cwd } = await lab.turn(['--agent', 'coder', '--worktree', ...options], lines)
  for (const [index, [, success]] of steps.entries()) assert.match(results[index] ?? '', success)
  assert.deepEqual(await lab.approvals(), [])
  assert.deepEqual(readdirSync(lab.weft.home, { recursive: true }), atHome)
  return new Repository(cwd)
}

await test('a Python virtual environment', lacking('python3'), async () => {
  await using lab = await sandboxLab({ 'requirements.txt': 'adder\n' })
  const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim()
  const info = 'adder-1.0.dist-info'
  const wheel = packed(
    lab,
    {
      'adder.py': 'total = 5\n',
      [`${info}/METADATA`]: 'Metadata-Version: 2.1\nName: adder\nVersion: 1.0\n',
      [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      [`${info}/RECORD`]: '',
    },
    `${python} -m zipfile -c archive adder.py ${info}`,
  )
  const name = 'adder-1.0-py3-none-any.whl'
  const url = await serveFiles(lab, () => ({ '/adder/': `<a href="/${name}">${name}</a>`, [`/${name}`]: wheel }))
  lab.home.write({ '.config/pip/pip.conf': `[global]\nindex-url = ${url}\ndisable-pip-version-check = true\n` })

  await worksUnasked(lab, [
    [`${python} -m venv .venv && .venv/bin/pip install -r requirements.txt`, /Successfully installed adder/],
    ['.venv/bin/python -c "import adder; print(adder.total * 11)"', /55/],
    ['find .venv -name cacert.pem | xargs grep -c "BEGIN CERTIFICATE"', /^\d{2,}/],
  ])
})

await test('a Cargo project', lacking('cargo'), async () => {
  const manifest = (name: string) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`
  await using lab = await sandboxLab({
    'Cargo.toml': `${manifest('shop')}[dependencies]\nadder = "1"\n`,
    'src/lib.rs': '#[test]\nfn adds() { assert_eq!(adder::TOTAL, 5) }\n',
  })
  const files = { 'adder-1.0.0/Cargo.toml': manifest('adder'), 'adder-1.0.0/src/lib.rs': 'pub const TOTAL: u8 = 5;\n' }
  const crate = packed(lab, files, 'tar -czf archive adder-1.0.0')
  const cksum = createHash('sha256').update(crate).digest('hex')
  const url = await serveFiles(lab, (own) => ({
    '/config.json': JSON.stringify({ dl: `${own}/crates` }),
    '/ad/de/adder': JSON.stringify({ name: 'adder', vers: '1.0.0', deps: [], cksum, features: {}, yanked: false }),
    '/crates/adder/1.0.0/download': crate,
  }))
  lab.home.write({
    '.cargo/config.toml': `[source.crates-io]\nreplace-with = "mirror"\n[source.mirror]\nregistry = "sparse+${url}/"\n`,
  })
  lab.weft.env.PATH += `:${dirname(which.sync('cargo'))}`
  lab.weft.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), '.rustup')

  await worksUnasked(lab, [['cargo test --lib', /Downloaded adder[^]*1 passed/]])
})

// Maven's plugins are not on this machine, so the build is the part that needs none: fetching a parent into its cache.
await test('a Maven project', lacking('mvn'), async () => {
  const parent = '<groupId>org.example</groupId><artifactId>parent</artifactId><version>1</version>'
  const pom = (body: string) => `<project><modelVersion>4.0.0</modelVersion>${body}</project>`
  await using lab = await sandboxLab({ 'pom.xml': pom(`<parent>${parent}</parent><artifactId>shop</artifactId>`) })
  const url = await serveFiles(lab, () => ({
    '/org/example/parent/1/parent-1.pom': pom(`${parent}<packaging>pom</packaging>`),
  }))
  const mirror = `<mirror><id>mirror</id><mirrorOf>*</mirrorOf><url>${url}</url></mirror>`
  lab.home.write({ '.m2/settings.xml': `<settings><mirrors>${mirror}</mirrors></settings>` })
  // Java takes the home folder from the system's list of users.
  lab.weft.env.MAVEN_OPTS = `-Duser.home=${lab.weft.home}`

  await worksUnasked(lab, [['mvn -B validate', /Downloaded from mirror[^]*BUILD SUCCESS/]])
})

await test('a subfolder of a pnpm workspace', async () => {
  await using lab = await sandboxLab({
    'pnpm-workspace.yaml': 'packages:\n  - apps/*\n',
    'apps/web/package.json': JSON.stringify({
      name: 'web',
      scripts: { test: 'node -p "require(`adder`).sum * 11"'.replaceAll('`', "'") },
    }),
  })
  await lab.serveRegistry()
  lab.weft.env.PATH += `:${pnpm}`

  const worktree = await worksUnasked(
    lab,
    [
      ['pnpm add adder', /\+ adder 1.0.0|Done in/],
      ['pnpm test', /55/],
      ['git add -A && git commit -m "Add adder"', /2 files changed/],
    ],
    ['--cwd', lab.repository.path('apps/web')],
  )
  assert.ok(!existsSync(worktree.path('../../.pnpm-store')))
})

await test('a repository with husky and commit signing', lacking('ssh-keygen'), async () => {
  await using lab = await sandboxLab({ '.husky/pre-commit': 'echo hook ran\n' })
  const key = lab.home.path('.ssh/signing')
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key])
  const settings = {
    'gpg.format': 'ssh',
    'user.signingKey': key,
    'commit.gpgSign': 'true',
    'core.hooksPath': '.husky/_',
  }
  for (const setting of Object.entries(settings)) lab.repository.git('config', ...setting)

  await worksUnasked(lab, [
    [`node ${join(husky, 'bin.js')} && ls .husky/_`, /pre-commit/],
    ['echo more >> price.js && git commit -am More', /hook ran[^]*1 file changed/],
    ['git config alias.x status; echo set', /set/],
  ])
  assert.doesNotMatch(lab.repository.read('.git/config'), /alias/)
})
