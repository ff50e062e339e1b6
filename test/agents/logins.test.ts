import assert from 'node:assert/strict'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import which from 'which'
import { startMock } from '../support/mock-model.ts'
import { Weft } from '../support/weft.ts'
import { programOf } from './install.ts'
import { writeFiles } from './lab.ts'
import { realAgent } from './recipes.ts'

const scripts = { hello: [{ text: 'Hello there.' }] }

/** What the last request of a turn carried as its credential. */
async function credentialOf(weft: Weft, mock: Awaited<ReturnType<typeof startMock>>, agent: string) {
  assert.match((await weft.run('--agent', agent, 'LAB:hello')).answer, /Hello there/)
  const { headers } = mock.requests.findLast(({ script }) => script === 'hello')!
  return headers['x-api-key'] ?? headers.authorization
}

await test("Claude's login pays, not a key in the shell, unless the settings name the key", async (t) => {
  await using weft = new Weft()
  const mock = await startMock({ dir: weft.project, scripts })
  t.after(() => mock.close())
  const claude = realAgent('claude', { url: mock.url, home: weft.home, loggedIn: false })
  weft.writeSettings({ agents: { claude } })
  weft.env.ANTHROPIC_API_KEY = 'dummy-key-of-the-shell'
  assert.equal(await credentialOf(weft, mock, 'claude'), 'dummy-key-of-the-shell')

  const claudeAiOauth = {
    accessToken: 'dummy-token-of-the-login',
    refreshToken: 'dummy-refresh-token',
    expiresAt: Date.now() + 86_400_000,
    scopes: ['user:inference', 'user:profile'],
    subscriptionType: 'max',
  }
  writeFiles(weft.home, { '.claude/.credentials.json': JSON.stringify({ claudeAiOauth }) })
  assert.equal(await credentialOf(weft, mock, 'claude'), 'Bearer dummy-token-of-the-login')
  const listed = JSON.parse((await weft.cli(['agents', '--json'])).stdout)
  assert.match(listed.find(({ id }: any) => id === 'claude').account, /Max/)

  weft.writeSettings({
    agents: { claude: { ...claude, env: { ...claude.env, ANTHROPIC_API_KEY: '${ANTHROPIC_API_KEY}' } } },
  })
  assert.equal(await credentialOf(weft, mock, 'claude'), 'dummy-key-of-the-shell')
})

await test('Codex takes OPENAI_API_KEY when it has no login, and keeps a login that it has', async (t) => {
  await using weft = new Weft()
  const mock = await startMock({ dir: weft.project, scripts })
  t.after(() => mock.close())
  weft.writeSettings({ agents: { codex: realAgent('codex', { url: mock.url, home: weft.home, loggedIn: false }) } })
  weft.env.OPENAI_API_KEY = 'dummy-key-of-the-shell'
  assert.equal(await credentialOf(weft, mock, 'codex'), 'Bearer dummy-key-of-the-shell')

  writeFiles(weft.home, { '.codex/auth.json': JSON.stringify({ OPENAI_API_KEY: 'dummy-key-of-the-login' }) })
  assert.equal(await credentialOf(weft, mock, 'codex'), 'Bearer dummy-key-of-the-login')
})

for (const agent of ['claude', 'codex'] as const) {
  await test(`an installed ${agent} adapter completes a turn with no node on the PATH`, async (t) => {
    await using weft = new Weft()
    const mock = await startMock({ dir: weft.project, scripts })
    t.after(() => mock.close())
    const copy = join(weft.data, 'agents/.installed', agent, '1')
    const programs = join(weft.scratch, 'bin')
    for (const folder of [copy, programs]) mkdirSync(folder, { recursive: true })
    symlinkSync(dirname(dirname(programOf(agent))), join(copy, 'node_modules'))
    writeFileSync(join(copy, '.complete'), '')
    for (const name of ['sh', 'bash', 'env', 'git', 'bwrap', 'socat'])
      symlinkSync(which.sync(name), join(programs, name))
    weft.env.PATH = programs
    const { env } = realAgent(agent, { url: mock.url, home: weft.home })
    weft.writeSettings({ agents: { [agent]: { env: { ...env, PATH: programs } } } })
    assert.match(String(await credentialOf(weft, mock, agent)), /dummy/)
  })
}
