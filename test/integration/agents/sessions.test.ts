import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Stream } from 'effect'
import { expect, test } from 'vitest'
import { scriptedAgent } from '../../support/scripted-agent.ts'
import { runningAgents } from './running-agents.ts'

const boundKeys = (data: string): string[] =>
  JSON.parse(readFileSync(join(data, 'bindings.json'), 'utf8')).bindings.map((binding: any) => binding.sessionKey)

test('a session gets its MCP servers, instructions, remembered mode and choices', async () => {
  const { open, record, weft, store } = await runningAgents()
  process.env.TRACKER_TOKEN = 'tracker-123'
  weft.writeSettings({
    agents: { mine: { ...scriptedAgent({ store, modes: true }), systemPrompt: 'Be brief.' } },
    mcpServers: {
      files: { command: 'sh', args: ['~/notes'], env: { UNSET: '${NO_SUCH_VARIABLE}' } },
      tracker: {
        url: 'http://127.0.0.1:1/mcp',
        headers: { Authorization: 'Bearer ${TRACKER_TOKEN}' },
        agents: ['mine'],
      },
      others: { command: 'sh', agents: ['claude'] },
    },
    projects: { [weft.project]: { modes: { mine: 'plan' } } },
  })
  const { mode, model, params } = await (await open(record({ choices: { model: 'large' } }))).report('session')
  expect([mode, model, params.systemPrompt.content[0].text]).toEqual(['plan', 'large', 'Be brief.'])
  expect(params.mcpServers).toEqual([
    expect.objectContaining({ name: 'weft', type: 'http' }),
    {
      name: 'files',
      command: expect.stringMatching(/^\/.*\/sh$/),
      args: [expect.stringMatching(/^\/.*\/notes$/)],
      env: [{ name: 'UNSET', value: '${NO_SUCH_VARIABLE}' }],
    },
    {
      name: 'tracker',
      type: 'http',
      url: 'http://127.0.0.1:1/mcp',
      headers: [{ name: 'Authorization', value: 'Bearer tracker-123' }],
    },
  ])
})

test('a known id keeps its profile when the settings replace its command', async () => {
  const { open, record, weft } = await runningAgents()
  const agent = scriptedAgent({ modes: true })
  weft.writeSettings({
    agents: { claude: agent, opencode: agent },
    policy: { rules: [{ effect: 'deny', path: 'secrets/**' }] },
  })
  const claude = await (await open(record({ agent: 'claude' }))).report('session')
  expect(claude.mode).toBe('default')
  expect(JSON.stringify(claude.params._meta)).toContain('secrets/**')
  expect((await (await open(record({ agent: 'opencode' }))).report('process')).env.OPENCODE_PERMISSION).toContain('ask')
})

test("an agent's own sessions are listed across pages, and a replayed one is bound", async () => {
  const { open, record, run, agents, weft } = await runningAgents()
  const sessions = [await open(), await open(), await open()]
  await sessions[0]!.say({ say: 'Remember me' })
  await Promise.all(sessions.map(({ close }) => close()))
  rmSync(join(weft.data, 'bindings.json'))

  const imported = record()
  const { sessionId } = sessions[0]!.session.handle
  const parts = await run(Stream.runCollect(agents.replay(imported, sessionId)))
  expect(parts).toContainEqual(expect.objectContaining({ type: 'text-delta', delta: 'Remember me' }))
  const listed = await run(Stream.runCollect(agents.listSessions('mine')))
  expect(listed).toHaveLength(3)
  expect(listed.filter(({ boundTo }) => boundTo)).toMatchObject([{ sessionId, boundTo: imported.id }])
  expect(await (await open(imported)).report('context')).toHaveLength(1)
})

test("forgetting a session deletes the agent's copy, and drops the binding even when the agent is gone", async () => {
  const { open, run, agents, weft, store } = await runningAgents()
  const [first, second] = [await open(), await open()]
  await Promise.all([first.close(), second.close()])
  await run(agents.forget(first.record))
  expect(readdirSync(store)).toEqual([`${second.session.handle.sessionId}.json`])

  weft.writeSettings({})
  await run(agents.forget(second.record))
  expect(boundKeys(weft.data)).toEqual([])
})

test('a damaged bindings file is named, and left as it is', async () => {
  const { open, weft } = await runningAgents()
  const file = join(weft.data, 'bindings.json')
  writeFileSync(file, '{"version":1,"bind')
  await expect(open()).rejects.toThrow(file)
  expect(readFileSync(file, 'utf8')).toBe('{"version":1,"bind')
})

test('an unknown agent and a folder that is gone are named, with what to do', async () => {
  const { open, record } = await runningAgents()
  await expect(open(record({ agent: 'constructor' }))).rejects.toThrow(/no agent "constructor".*coder.*mine.*claude/)
  await expect(open(record({ cwd: '/no/such/folder' }))).rejects.toThrow('/no/such/folder no longer exists')
})
