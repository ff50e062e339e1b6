import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { Client } from '../../support/client.ts'
import { type Mock, shell, startMock } from '../../support/mock-model.ts'
import { script } from '../../support/scripted-agent.ts'
import { WAIT, withAgent } from './setup.ts'

const weft = withAgent()
let mock: Mock
let client: Client
beforeAll(async () => {
  mock = await startMock({ dir: weft.project })
  Object.assign(weft.env, mock.env)
  weft.writeSettings({ ...weft.settings, models: { mock: mock.model } })
  client = await Client.start(weft)
})
afterAll(() => Promise.all([weft.dispose(), mock.close()]))

const bash = (command: string) => ({ name: 'bash', args: { command } })
const lastRequest = (name: string) => mock.requests.findLast((request) => request.script === name)!

test('Send now reaches Coder before its next model request, within the turn', async () => {
  const held = Promise.withResolvers<void>()
  mock.scripts.steer = [{ text: 'Looking.', ...shell('ls'), hold: held.promise }, { text: 'Done.' }]
  const session = await client.session('coder', weft.project, 'full')
  const first = await session.send('LAB:steer')
  await session.says('Looking')
  const later = await session.send('later')
  const urgent = await session.send('Use tabs')
  await session.call('sessions.sendNow', { turnId: urgent })
  await session.shows(/Use tabs/)
  await session.call('sessions.unqueue', { turnId: later })
  held.resolve()

  const results = await Promise.all([first, urgent, later].map((turnId) => session.result(turnId)))
  expect(results.map(({ outcome }) => outcome)).toEqual(['answered', 'answered', 'removed'])
  expect(mock.requests.filter(({ script: name }) => name === 'steer')[1]?.raw).toContain('Use tabs')
  const ends = (await session.items()).filter(({ type }) => type === 'prompt' || type === 'finish')
  expect(ends).toMatchObject([{ type: 'prompt' }, { type: 'prompt', midTurn: true }, { reason: 'end_turn' }])
})

test('an agent that takes nothing in mid-turn is stopped, and gets the prompt ahead of the queue', async () => {
  const session = await client.session('mine', weft.project)
  const first = await session.send(WAIT)
  await session.says('Waiting')
  const later = await session.send('later')
  await session.call('sessions.sendNow', { turnId: await session.send('urgent') })
  expect(await session.result(first)).toMatchObject({ outcome: 'answered' })
  await session.result(later)
  expect(await session.prompts()).toEqual([WAIT, 'urgent', 'later'])
})

test("a rejection's note reaches Coder before the calls that it had planned", async () => {
  mock.scripts.plan = [{ calls: [bash('touch one.txt'), bash('touch two.txt')] }, { text: 'Understood.' }]
  const session = await client.session('coder', weft.project, 'ask')
  const turn = await session.send('LAB:plan')
  await session.answer({ allow: false, note: 'Leave the files alone' })
  expect(await session.result(turn)).toMatchObject({ outcome: 'answered' })
  expect(lastRequest('plan').raw).toContain('Leave the files alone')
  expect((await session.prompts())[1]).toMatch(/touch one.txt\nLeave the files alone/)
  expect(existsSync(join(weft.project, 'two.txt'))).toBe(false)
})

test('with another agent the note stops the turn before its next call, and is sent at once', async () => {
  const session = await client.session('mine', weft.project)
  const turn = await session.send(script({ run: 'touch one.txt' }, { waitForCancel: true }, { run: 'touch two.txt' }))
  await session.answer({ allow: false, note: 'Use make' })
  await session.result(turn)
  expect(weft.prompts().at(-1)).toEqual([expect.stringMatching(/touch one.txt\nUse make/)])
  expect((await session.items()).filter(({ type }) => type === 'tool')).toHaveLength(1)
})

test('a note that Stop overtakes goes with the next prompt, in a block of its own, and once', async () => {
  const session = await client.session('mine', weft.project)
  const go = join(weft.project, 'go')
  await session.send(script({ onCancel: 'ignore' }, { run: 'touch one.txt' }, { waitForFile: go }))
  await session.answer({ allow: false, note: 'Use ninja' })
  await session.state(({ queue }) => queue.length > 0)
  await session.call('sessions.stop')
  weft.writeFiles({ go: '' })
  expect(await session.until('idle')).toMatchObject({ queue: [], notes: expect.stringContaining('Use ninja') })
  await session.turn('next')
  await session.turn('last')
  expect(weft.prompts().slice(-2)).toEqual([[expect.stringContaining('Use ninja'), 'next'], ['last']])
})

test('a session keeps its model when the default changes, and asks when the model is gone', async () => {
  const configure = async (names: string[], defaultModel: string) => {
    const models = Object.fromEntries(names.map((name) => [name, { ...mock.model, model: name }]))
    weft.writeSettings({ ...weft.settings, models, defaultModel })
    await client.call(
      'settings.watch',
      {},
      ({ settings }) => JSON.stringify(settings.models) === JSON.stringify(models),
    )
  }
  await configure(['first', 'second'], 'first')
  const session = await client.session('coder', weft.project)
  await session.turn('LAB:hello')
  await configure(['second', 'first'], 'second')
  await session.turn('LAB:hello')
  expect(lastRequest('hello').model).toBe('first')

  await configure(['second'], 'second')
  const sent = mock.requests.length
  expect(await session.turn('LAB:hello')).toMatchObject({ failure: { message: expect.stringContaining('first') } })
  expect(mock.requests).toHaveLength(sent)
  await session.call('sessions.setOption', { optionId: 'model', value: 'second' })
  expect(await session.turn('LAB:hello')).toMatchObject({ outcome: 'answered' })
  expect(lastRequest('hello').model).toBe('second')
})

test('a hand-off keeps its title, whatever the agent makes of the account', async () => {
  const source = await client.session('mine', weft.project)
  await source.turn('Name the parser')
  const account = await source.call('runs.account')
  const retitle = script({ update: { sessionUpdate: 'session_info_update', title: account.slice(0, 40) } })
  for (const [agent, prompt] of Object.entries({ coder: 'LAB:hello', mine: retitle })) {
    const next = client.at(await source.call('runs.handOff', { agent, account, purpose: 'fork' }))
    await next.turn(prompt)
    expect(await next.state()).toMatchObject({ title: 'Fork: Name the parser', outcome: 'end_turn' })
  }
})

test('a prompt that the model refused is in its context once after Retry', async () => {
  let refusing = true
  mock.scripts.flaky = () => (refusing ? { error: { status: 401, message: 'No' } } : { text: 'Yes.' })
  const session = await client.session('coder', weft.project)
  expect(await session.turn('Quince LAB:flaky')).toMatchObject({ outcome: 'failed', refused: true })
  refusing = false
  await session.call('sessions.retry')
  await session.state(({ outcome }) => outcome === 'end_turn')
  expect(lastRequest('flaky').raw.match(/Quince/g)).toHaveLength(1)
})
