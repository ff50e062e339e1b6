import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { serveAgentPackage } from '../../support/npm-registry.ts'
import { scriptedAgent } from '../../support/scripted-agent.ts'
import { Weft } from '../../support/weft.ts'

const agentsOf = async (weft: Weft): Promise<Record<string, any>> =>
  Object.fromEntries(JSON.parse((await weft.cli(['agents', '--json'])).stdout).map((agent: any) => [agent.id, agent]))

test.concurrent('weft agents says which agents are ready, missing or in need of a login', async () => {
  await using weft = new Weft()
  const loginFile = join(weft.home, 'login')
  weft.writeSettings({
    agents: {
      fine: scriptedAgent(),
      claude: scriptedAgent({ loginFile }),
      refuses: scriptedAgent({ loginFile, without: ['authStatus'] }),
      broken: scriptedAgent({ atStart: [{ stderr: 'bad flag\n' }, { exit: 3 }] }),
      typo: { command: 'node agent.mjs' },
      docs: { systemPrompt: 'You write documentation.', model: 'gone' },
    },
  })
  expect(await agentsOf(weft)).toMatchObject({
    tour: { status: 'ready', kind: 'bundled' },
    coder: { status: 'needs-model' },
    docs: { status: 'needs-model', kind: 'own', problem: expect.stringContaining('"gone"') },
    fine: { status: 'ready', kind: 'custom', version: '1.0.0' },
    claude: { status: 'needs-login', kind: 'known', logins: [{ terminal: false }, { terminal: true }] },
    refuses: { status: 'needs-login' },
    broken: { status: 'failed', detail: 'Exit status 3\nbad flag' },
    typo: { status: 'missing', problem: expect.stringContaining('the rest in "args"') },
    goose: { status: 'missing', verified: false },
  })
})

test.concurrent('a known agent is installed without its scripts, survives a failed update, and is uninstalled', async () => {
  await using weft = new Weft()
  using registry = await serveAgentPackage(weft, 'claude')
  const installed = await weft.cli(['agents', 'install', 'claude'])
  expect(installed).toMatchObject({ status: 0, stdout: expect.stringMatching(/^claude +Claude +ready/) })
  expect(installed.stderr).toContain('Downloaded 1 package')
  expect(existsSync(join(weft.home, 'script-ran'))).toBe(false)

  registry.state.broken = true
  const failed = await weft.cli(['agents', 'install', 'claude'], { env: { npm_config_prefer_online: 'true' } })
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringMatching(/npm could not install.*404/s) })
  expect(readdirSync(join(weft.data, 'agents/.installed/claude'))).toHaveLength(1)
  expect((await weft.run('--agent', 'claude', 'hello')).answer).toBe('You said: hello')

  expect((await weft.cli(['agents', 'uninstall', 'claude'])).stdout).toContain('missing')
})

test.concurrent('a package that needs its install script gets it', async () => {
  await using weft = new Weft()
  using _registry = await serveAgentPackage(weft, 'opencode')
  expect((await weft.cli(['agents', 'install', 'opencode'])).status).toBe(0)
  expect(existsSync(join(weft.home, 'script-ran'))).toBe(true)
})

test.concurrent.each(['login', 'terminal'])(
  'the method "%s" logs in an agent that sees a login only as it starts',
  async (method) => {
    await using weft = new Weft()
    const log = join(weft.home, 'log')
    weft.writeSettings({
      agents: { mine: scriptedAgent({ loginFile: join(weft.home, 'login'), staleLogin: true, log }) },
    })
    const { status, stdout } = await weft.cli(['agents', 'login', 'mine', '--method', method])
    expect([status, stdout]).toEqual([0, expect.stringMatching(/ready +1.0.0, Test account/)])
    expect(readFileSync(log, 'utf8').match(/"initialize"/g)).toHaveLength(2)
  },
)

test.concurrent('a login that does not hold is reported after one restart', async () => {
  await using weft = new Weft()
  const log = join(weft.home, 'log')
  const mine = scriptedAgent({ loginFile: join(weft.home, 'login'), answers: { authenticate: {} }, log })
  weft.writeSettings({ agents: { mine } })
  const { status, stderr } = await weft.cli(['agents', 'login', 'mine', '--method', 'login'])
  expect([status, stderr]).toEqual([1, expect.stringContaining('still asks for a login after a restart')])
  expect(readFileSync(log, 'utf8').match(/"(initialize|authenticate)"/g)).toHaveLength(3)
})
