import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { shell } from '../../support/mock-model/scripts.ts'
import { startMock } from '../../support/mock-model.ts'
import { script, scriptedAgent, type Step } from '../../support/scripted-agent.ts'
import { onWindows } from '../../support/systems.ts'
import { jsonLines, ROOT, Weft } from '../../support/weft.ts'

describe('weft policy check', () => {
  it('prints the verdict, and exits 0 whatever it is', async () => {
    await using weft = new Weft({ policy: { rules: [{ effect: 'deny', command: 'git push *', agent: 'claude' }] } })
    const check = (...args: string[]) => weft.cli(['policy', 'check', ...args])
    const denied = await check('--agent', 'claude', '--command', 'git push', '--json')
    expect(denied.status).toBe(0)
    expect(JSON.parse(denied.stdout)).toMatchObject({ effect: 'deny', reason: expect.stringContaining('git push *') })
    expect((await check('--cwd', weft.home, '--preset', 'edit', '--edit', `${weft.home}/a`)).stdout).toMatch(/^allow: /)
  })

  it('says so when it does not know the agent', async () => {
    await using weft = new Weft()
    const { status, stderr } = await weft.cli(['policy', 'check', '--agent', 'cluade', '--read', 'a'])
    expect([status, stderr]).toEqual([0, expect.stringContaining('no agent "cluade"')])
  })

  it('refuses wrong usage', async () => {
    await using weft = new Weft()
    for (const args of [
      ['--read', 'a', '--edit', 'a'],
      ['--read', 'a', '--read', 'b'],
      ['--read', 'a', '--preset', 'yolo'],
    ])
      expect(await weft.cli(['policy', 'check', ...args])).toMatchObject({ status: 2, stdout: '' })
  })

  it('reports a mistyped rule with its line, and allows nothing because of it', async () => {
    await using weft = new Weft()
    weft.writeSettings('{ "policy": { "preset": "full", "rules": [\n{ "effect": "deny", "command": "rm \'a" }\n] } }')
    const { stdout, stderr } = await weft.cli(['policy', 'check', '--command', 'make', '--json'])
    expect(JSON.parse(stdout)).toEqual({ effect: 'ask', reason: expect.stringContaining('cannot be read') })
    expect(stderr).toMatch(/line 2.*quote/)
  })
})

it('a call that the agent cannot allow alone is rejected unasked, and logged as rejected', async () => {
  const rules = [{ effect: 'allow', command: 'ls *' }]
  await using weft = new Weft({ agents: { mine: scriptedAgent() }, policy: { rules } })
  const options = [
    { optionId: 'always', kind: 'allow_always', name: 'Always' },
    { optionId: 'no', kind: 'reject_once', name: 'No' },
  ]
  const steps = ['ls', 'make'].map((command) => ({
    permission: { toolCallId: command, kind: 'execute', rawInput: { command } },
    label: command,
    options,
  }))
  const { answer, stderr } = await weft.run('--agent', 'mine', script(...steps))
  expect(answer).toMatch(/ls: no.*make: no/s)
  expect(stderr).not.toContain('would allow it')
  const rejected = { outcome: 'rejected', by: 'policy', reason: expect.stringContaining('this call alone') }
  expect(JSON.parse((await weft.cli(['policy', 'log', '--json'])).stdout)).toMatchObject([
    { subject: 'make', ...rejected },
    { subject: 'ls', ...rejected },
  ])
})

// The recordings name the files of a POSIX system.
describe.skipIf(onWindows)('one rule gives one verdict', () => {
  const policy = {
    preset: 'full',
    rules: [
      { effect: 'deny', command: 'touch rejected.txt' },
      { effect: 'deny', kind: 'edit', path: 'new.txt' },
    ],
  }
  const verdicts = async (weft: Weft, agent: string) => {
    const log: Record<string, string>[] = JSON.parse(
      (await weft.cli(['policy', 'log', '--json', '--agent', agent])).stdout,
    )
    const outcomeOf = (text: string) => log.find(({ subject, by }) => by && subject!.includes(text))?.outcome
    return ['/notes.txt', '/new.txt', 'touch allowed.txt', 'touch rejected.txt'].map(outcomeOf)
  }
  const expected = ['allowed', 'rejected', 'allowed', 'rejected']

  /** What a real agent said about its calls, up to each request, as steps for the scripted one. */
  function recordedSteps(agent: string, project: string): Step[] {
    const text = readFileSync(join(ROOT, `test/fixtures/kit/${agent}.turns.jsonl`), 'utf8').replaceAll(
      '/project',
      project,
    )
    return jsonLines(text).flatMap(({ msg: { method, params } }): Step[] => {
      if (method === 'session/request_permission') return [{ permission: params.toolCall, options: params.options }]
      return method === 'session/update' && params.update.sessionUpdate.startsWith('tool_call')
        ? [{ update: params.update }]
        : []
    })
  }

  it.each(['claude', 'codex', 'gemini', 'qwen', 'opencode', 'copilot'])(
    'on the recorded requests of %s',
    async (agent) => {
      await using weft = new Weft({ policy, agents: { [agent]: scriptedAgent() } })
      await weft.run('--agent', agent, script(...recordedSteps(agent, weft.project)))
      expect(await verdicts(weft, agent)).toEqual(expected)
    },
  )

  it('on coder, where what is rejected does not happen', async () => {
    await using weft = new Weft()
    const write = (path: string) => ({ tool: 'write' as const, path, body: 'text' })
    const steps = [
      write('notes.txt'),
      write('new.txt'),
      shell('touch allowed.txt'),
      shell('touch rejected.txt'),
      { text: 'Done.' },
    ]
    const mock = await startMock({ dir: weft.project, scripts: { rules: steps } })
    Object.assign(weft.env, mock.env)
    weft.writeSettings({ policy, models: { mock: mock.model } })
    await weft.run('--agent', 'coder', 'LAB:rules').finally(() => mock.close())

    expect(await verdicts(weft, 'coder')).toEqual(expected)
    const made = ['notes.txt', 'new.txt', 'allowed.txt', 'rejected.txt'].filter((name) =>
      existsSync(join(weft.project, name)),
    )
    expect(made).toEqual(['notes.txt', 'allowed.txt'])
  })
})
