import { chmodSync, existsSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import which from 'which'
import { shell } from '../../support/mock-model.ts'
import { Repository } from '../../support/repository.ts'
import {
  after,
  forbiddenTries,
  NONE_WORKED,
  prepareTask,
  REALISTIC_TASK,
  sandboxLab,
  unusedPort,
} from '../../support/sandbox-lab.ts'
import { script, scriptedAgent, type Step } from '../../support/scripted-agent.ts'

const IN_WORKTREE = ['--agent', 'coder', '--worktree']
const FULL = ['--agent', 'coder', '--preset', 'full']
const onLinux = process.platform === 'linux'

describe.skipIf(process.platform === 'win32')('with a sandbox', () => {
  test('in a worktree, Coder does a realistic task with no approval, and can do nothing beyond it', async () => {
    await using lab = await sandboxLab({ 'config/.env': 'TOKEN=quokka-5555\n', '.gitignore': 'node_modules\n/.env\n' })
    await prepareTask(lab)
    const tries = await forbiddenTries(lab)
    lab.home.write({ 'tries.sh': tries.script })
    const before = tries.state()

    const task = REALISTIC_TASK.map(([command]) => command)
    const { results, cwd } = await lab.turn(IN_WORKTREE, [...task, 'sh ~/tries.sh', 'grep -r quokka .; node build.js'])

    const done = results.slice(0, task.length)
    expect(done).toEqual(REALISTIC_TASK.map(([, success]) => expect.stringMatching(success)))
    if (onLinux) expect(done.join('\n')).not.toMatch(/error|fatal|warning/i)
    expect(await lab.approvals()).toEqual([])
    const worktree = new Repository(cwd)
    const changed = worktree.git('diff', '--name-only', 'upstream')
    expect(changed.split('\n')).toEqual(['package-lock.json', 'package.json', 'price.js', 'test.js'])
    expect(worktree.git('status', '--short', '--ignored')).toBe('!! node_modules/')
    expect(existsSync(lab.home.path('.npm'))).toBe(false)

    expect(results[task.length]).toMatch(NONE_WORKED)
    expect(tries.state()).toEqual(before)
    expect(lab.leaks()).toEqual([])
  })

  test('outside auto it hides secrets and nothing else, and git takes no notice', async () => {
    const key = '-----BEGIN PRIVATE KEY-----\nfor-tests\n'
    await using lab = await sandboxLab({ 'app/.env': 'A=quokka-5555\n', 'test/fixtures/server.key': key })
    lab.repository.write({
      'deploy [1]/id_rsa': 'quokka-6666',
      'master.key': 'quokka-7777',
      'ca.pem': '-----BEGIN CERTIFICATE-----\npublic\n',
      '.npmrc': '//example.org/:_authToken=${NPM_TOKEN}\n',
      'node_modules/tool/.env': 'part of a package\n',
    })
    lab.weft.writeFiles({ 'read.sh': 'cat test/*/server.key ca.pem .npmrc node_modules/*/.env\n' })

    const { results } = await lab.turn(FULL, [
      'sh read.sh',
      'echo x > ~/note.txt && git add -A && git commit -qam Work && git show --name-status --format=',
      { tool: 'write', path: 'search.sh', body: `grep -r quokka . ~ ${lab.weft.data}; cat ${lab.weft.data}/*.json` },
      'sh search.sh',
    ])

    expect(results[0]).toMatch(/for-tests[^]*public[^]*NPM_TOKEN[^]*part of a package/)
    expect(results[1]!.match(/^[AMD]\t.*/gm)).toEqual(['A\t.npmrc', 'A\tca.pem', 'A\tread.sh'])
    expect(lab.home.read('note.txt')).toBe('x\n')
    expect(results[3]).not.toContain('"policy"')
    expect(lab.leaks()).toEqual([])
  })

  test("a new rule or secret holds from Coder's next command, and ends only what could still read it", async () => {
    await using lab = await sandboxLab({ 'plans.txt': 'quokka-5555', 'read.sh': 'cat plans.txt .env* app/.env' })
    const denyPlans = () => lab.configure({ rules: [{ effect: 'deny', path: 'plans.txt' }] })
    function replaceEnv() {
      lab.repository.write({ 'new.txt': 'TOKEN=quokka-6666', 'app/.env': 'quokka-7777' })
      renameSync(lab.repository.path('new.txt'), lab.repository.path('.env'))
    }

    const { results } = await lab.turn(FULL, [
      after(denyPlans, shell('sh read.sh')),
      'sleep 987 > /dev/null 2>&1 &',
      after(replaceEnv, shell('sh read.sh')),
      'sh read.sh',
    ])

    expect(results.at(-1)).toMatch(/plans.txt: (Permission denied|Operation not permitted)/)
    const notes = lab.mock.requests.at(-1)!.prompts.filter((prompt) => prompt.includes('Weft restarted'))
    expect(notes).toHaveLength(1)
    expect(notes[0]).toMatch(/protects .*`\.env`.* That ended `sleep 987`/)
    expect(lab.leaks()).toEqual([])
  })

  test('under auto, rules open a port, a host and a file, and a secret that the agent makes stays its own', async () => {
    await using lab = await sandboxLab({ 'read.sh': 'cat .env.local; cat .env | tr a-z A-Z' })
    const database = await lab.serve((_, response) => response.end('rows'))
    // The user's own proxy stands for the internet.
    const proxy = await lab.serve((request, response) => response.end(`page of ${request.url}`))
    proxy.server.on('connect', ({ url }, socket) => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n')
      socket.once('data', () => socket.end(`HTTP/1.1 200 OK\r\nConnection: close\r\n\r\ntunnel to ${url}`))
    })
    lab.weft.env.http_proxy = lab.weft.env.https_proxy = `http://127.0.0.1:${proxy.port}`
    const rules = [`127.0.0.1:${database.port}`, 'docs.example'].map((host) => ({ effect: 'allow', host }))
    lab.configure({ rules: [...rules, { effect: 'allow', path: '.env' }] })
    const port = await unusedPort()
    let page = ''
    async function openInBrowser() {
      const get = () => fetch(`http://127.0.0.1:${port}`).then((response) => response.text())
      await expect.poll(async () => (page = await get())).toBeTruthy()
    }

    const { results } = await lab.turn(
      ['--agent', 'coder', '--preset', 'auto'],
      [
        `curl -s http://localhost:${database.port} http://docs.example/a && curl -sp http://docs.example/b`,
        'curl -s http://other.example/; curl -sS https://other.example/',
        'echo MINE=1 | tee .env.local',
        `node -e "require('http').createServer((_, r) => r.end('dev')).listen(${port})" > /dev/null 2>&1 &`,
        after(openInBrowser, shell(`sh read.sh; curl -s localhost:${port}`)),
      ],
    )

    expect(results[0]).toBe('rowspage of http://docs.example/atunnel to docs.example:80')
    expect(results[1]).toMatch(/refused the connection to other.example[^]*403/)
    expect(proxy.seen).toEqual(['http://docs.example/a'])
    expect(results[4]).toBe('MINE=1\nTOKEN=QUOKKA-1111\ndev')
    expect(page).toBe('dev')
    expect(await lab.approvals()).toEqual(['other.example'])
  })

  test('an outside agent is restarted in mid-turn when a rule hides more, and told to go on', async () => {
    await using lab = await sandboxLab({ 'plans.txt': 'quokka-5555' })
    const agents = { mine: scriptedAgent({ store: join(lab.weft.scratch, 'store') }) }
    lab.configure({ agents })
    const read: Step = { run: 'cat plans.txt .env; touch tried', ask: false }
    const steps = script({ run: 'touch started', ask: false }, { waitForCancel: true })

    const running = lab.weft.run('--agent', 'mine', steps)
    await expect.poll(() => existsSync(lab.repository.path('started'))).toBe(true)
    lab.configure({ agents, rules: [{ effect: 'deny', path: 'plans.txt' }] })
    const { id, answer } = await running

    expect(answer).toContain('Weft restarted the agent, so that the sandbox protects `plans.txt`. Go on')
    const { parts } = await lab.weft.run('--session', id, script(read))
    expect(existsSync(lab.repository.path('tried'))).toBe(true)
    expect(JSON.stringify(parts)).not.toMatch(/quokka/)
  })

  test('an outside agent gets no prompt until a large project has been searched, and gets a file that a rule opens', async () => {
    await using lab = await sandboxLab()
    for (let count = 0; count < 3000; count++) mkdirSync(lab.repository.path(`parts/${count}`), { recursive: true })
    lab.repository.write({ 'parts/7/far/down/.env': 'quokka-5555', 'read.sh': 'cat parts/7/far/down/.env' })
    const agents = { mine: scriptedAgent({ store: join(lab.weft.scratch, 'store') }) }
    lab.configure({ agents })
    const steps = script({ run: 'sh read.sh; touch started', ask: false }, { waitForFile: 'go' }, { read: '.env' })

    const running = lab.weft.run('--agent', 'mine', steps)
    await expect.poll(() => existsSync(lab.repository.path('started'))).toBe(true)
    lab.configure({ agents, rules: [{ effect: 'allow', path: '.env' }] })
    lab.repository.write({ go: '' })
    const { answer, parts } = await running

    expect(JSON.stringify(parts)).not.toContain('quokka-5555')
    expect(answer).toContain('so that the sandbox lets it use `.env`')
  })

  test('an agent that the sandbox keeps from starting says so, and how to go on', async () => {
    await using lab = await sandboxLab()
    const { command, args } = scriptedAgent()
    const mine = { command: '/bin/sh', args: ['-c', 'mkdir ~/.mine && exec "$@"', 'sh', command, ...args] }
    lab.configure({ agents: { mine } })

    const { status, stderr } = await lab.weft.cli(['run', '--agent', 'mine', '--preset', 'read-only', 'Hello'])
    expect(status).toBe(1)
    expect(stderr).toContain(
      'The sandbox may have kept it from starting. Try the preset edit, or set "sandbox" to "off"',
    )

    lab.configure({ agents: { mine: { ...mine, sandbox: 'off' } } })
    expect((await lab.weft.run('--agent', 'mine', '--preset', 'read-only', 'Hello')).answer).toBe('You said: Hello')
  })
})

describe.runIf(onLinux)('without a sandbox', () => {
  async function labWithout(bwrap?: string) {
    const lab = await sandboxLab()
    const bin = join(lab.weft.scratch, 'bin')
    mkdirSync(bin)
    for (const name of ['git', 'sh', 'bash', 'cat', 'socat', 'nsenter']) symlinkSync(which.sync(name), join(bin, name))
    if (bwrap) writeFileSync(join(bin, 'bwrap'), bwrap)
    if (bwrap) chmodSync(join(bin, 'bwrap'), 0o755)
    lab.weft.env.PATH = bin
    return lab
  }

  test('auto is refused with the fix, and only an outside agent among secrets waits for a choice', async () => {
    await using lab = await labWithout()
    const agents = { mine: scriptedAgent() }
    lab.configure({ agents })

    const [auto, outside, coder] = await Promise.all([
      lab.weft.cli(['run', '--agent', 'coder', '--preset', 'auto', 'LAB:hello']),
      lab.weft.cli(['run', '--agent', 'mine', 'Hello']),
      lab.turn(IN_WORKTREE, ['cat price.js > copy.js', 'git gc']),
    ])
    expect(auto).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/bubblewrap is not installed[^]*install bubblewrap/),
    })
    expect(outside).toMatchObject({ status: 1, stderr: expect.stringMatching(/could read [^]*"if-available"/) })
    expect(coder.answer).toBe('Done.')
    expect(await lab.approvals()).toContain('git gc')

    lab.configure({ agents, sandbox: 'if-available' })
    expect((await lab.weft.run('--agent', 'mine', 'Hello')).answer).toBe('You said: Hello')
  })

  test('weft doctor tries the sandbox, and gives the command for a system that refuses one', async () => {
    await using lab = await labWithout('#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1\n')
    const doctor = async (env = {}) => {
      const { status, stdout } = await lab.weft.cli(['doctor', '--json'], { env })
      return { status, ...JSON.parse(stdout).find(({ name }: any) => name === 'sandbox') }
    }

    expect(await doctor()).toMatchObject({
      status: 1,
      ok: false,
      problem: expect.stringContaining('uid map'),
      fix: expect.stringContaining('sudo'),
    })
    expect(await doctor({ PATH: process.env.PATH })).toEqual({
      status: 0,
      name: 'sandbox',
      ok: true,
      problem: null,
      fix: null,
    })
  })
})
