import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { describe, expect, test } from 'vitest'
import { commandLine } from '../../../main/kit/index.ts'
import { isRunning } from '../../support/kit.ts'
import { descendantsOf } from '../../support/processes.ts'
import { type Flags, script, scriptedAgent } from '../../support/scripted-agent.ts'
import { stop, Weft } from '../../support/weft.ts'
import { childrenIn } from './waiting.ts'

function lineOf(flags: Flags) {
  const { command, args } = scriptedAgent(flags)
  return commandLine([command, ...args])
}

/** A run in mid-turn, whose agent was started through `sh -c` and has children that ignore SIGTERM. */
async function startTree(weft: Weft, flags: Flags) {
  const children = join(weft.home, 'children')
  weft.writeSettings({ agents: { mine: { command: 'sh', args: ['-c', `${lineOf({ ...flags, children })}; true`] } } })
  const steps = script({ write: 'started', content: '', ask: false }, { waitForCancel: true })
  const run = weft.start(['run', '--agent', 'mine', steps])
  await expect.poll(() => existsSync(join(weft.project, 'started'))).toBe(true)
  const tree = descendantsOf(run.pid!).map(({ pid }) => pid)
  expect(tree).toEqual(expect.arrayContaining(await childrenIn(children)))
  // The sandbox's own process only waits for the agent.
  const own = descendantsOf(run.pid!).flatMap(({ pid, command }) => (/^\S*bwrap /.test(command) ? [] : pid))
  return { run, left: () => own.filter(isRunning) }
}

describe.skipIf(process.platform === 'win32')('processes', () => {
  test.concurrent('another Weft leaves a stubborn agent alone, and quitting ends all of it', async () => {
    await using weft = new Weft()
    const { run, left } = await startTree(weft, { stubborn: true })
    await weft.cli(['history', 'list'])
    expect(left()).toHaveLength(4)
    await stop(run)
    expect(left()).toEqual([])
  })

  test.concurrent.each([
    ['ignores the end of its input', { stubborn: true }, 4],
    ['exits and leaves its children', {}, 2],
  ])('after Weft is killed, the next start ends an agent that %s', async (_, flags, survivors) => {
    await using weft = new Weft()
    const { run, left } = await startTree(weft, flags)
    await stop(run, 'SIGKILL')
    await expect.poll(left).toHaveLength(survivors)
    await weft.cli(['history', 'list'])
    expect(left()).toEqual([])
  })

  test('a recorded pid that another process has since been given is not touched', async () => {
    await using weft = new Weft()
    await weft.cli(['history', 'list'])
    const bystander = (await weft.serve()).child
    const database = new DatabaseSync(join(weft.data, 'history.db'))
    database.prepare("INSERT INTO processes VALUES ('a-mark', ?, 'long ago', 1, 'long ago')").run(bystander.pid!)
    await weft.cli(['history', 'list'])
    expect([isRunning(bystander.pid!), database.prepare('SELECT * FROM processes').all()]).toEqual([true, []])
    database.close()
  })
})

test.skipIf(process.platform === 'win32')(
  "from a launcher's bare environment, an agent gets the terminal's PATH, proxy and own key, and no other vendor's",
  async () => {
    await using weft = new Weft()
    mkdirSync(join(weft.home, 'bin'))
    writeFileSync(join(weft.home, 'bin/claude-agent-acp'), `#!/bin/sh\nexec ${lineOf({})}`, { mode: 0o755 })
    const exports =
      'PATH=~/bin:$PATH HTTPS_PROXY=http://127.0.0.1:3128 ANTHROPIC_API_KEY=sk-ant-123456 OPENAI_API_KEY=sk-654321'
    writeFileSync(join(weft.home, '.bashrc'), `echo Welcome back\nexport ${exports}`)
    weft.writeSettings({
      agents: { mine: { command: '~/bin/claude-agent-acp', env: { CHOSEN: '${OPENAI_API_KEY}' } } },
    })
    Object.assign(weft.env, { PATH: '/usr/bin:/bin', TERM: undefined, SHELL: '/bin/bash', ELECTRON_RUN_AS_NODE: '1' })
    const envOf = async (agent: string) =>
      JSON.parse((await weft.run('--agent', agent, script({ report: 'process' }))).answer).env

    const [claude, mine] = await Promise.all([envOf('claude'), envOf('mine')])
    expect(claude).toMatchObject({
      HTTPS_PROXY: 'http://127.0.0.1:3128',
      PATH: expect.stringContaining(`${weft.home}/bin:`),
    })
    const secrets = (env: object) => Object.entries(env).filter(([name]) => /_KEY$|CHOSEN|ELECTRON/.test(name))
    expect(secrets(claude)).toEqual([['ANTHROPIC_API_KEY', '[hidden]']])
    expect(secrets(mine)).toEqual([['CHOSEN', '[hidden]']])
  },
)

test.concurrent.each([
  ['is missing', { command: 'no-such-agent' }, /"no-such-agent" was not found.*Check its command/],
  [
    'exits at once',
    { command: 'sh', args: ['-c', 'echo bad key $A_KEY >&2; exit 2'], env: { A_KEY: 'sk-12345678' } },
    /status 2.*speaks ACP.*bad key \[hidden]/s,
  ],
])('a command that %s fails with the cause and the fix', async (_, mine, message) => {
  await using weft = new Weft({ agents: { mine } })
  expect(await weft.cli(['run', '--agent', 'mine', 'hello'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(message),
  })
})

test.concurrent.each<[string, Flags]>([
  ['cannot load sessions', { without: ['load', 'resume'] }],
  ['fails to load one', { failOn: ['session/load', 'session/resume'] }],
])('an agent that %s is handed the conversation so far', async (_, flags) => {
  await using weft = new Weft()
  weft.writeSettings({ agents: { mine: scriptedAgent({ ...flags, store: weft.home }) } })
  const { id } = await weft.run('--agent', 'mine', 'The password is swordfish')
  const { parts, answer } = await weft.run('--session', id, script({ report: 'prompt' }))
  expect(JSON.stringify(parts)).toContain('lost its context')
  expect(JSON.parse(answer)[0].text).toContain('The password is swordfish')
})
