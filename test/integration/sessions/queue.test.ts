import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { Client } from '../../support/client.ts'
import { script } from '../../support/scripted-agent.ts'
import { WAIT, withAgent } from './setup.ts'

const weft = withAgent()
let here: Client
let there: Client
beforeAll(async () => void ([here, there] = await Promise.all([Client.start(weft), Client.start(weft)])))
afterAll(() => weft.dispose())

async function busySession(client = here) {
  const session = await client.session('mine', weft.project)
  const first = await session.send(WAIT)
  await session.says('Waiting')
  return { session, first }
}

test('after Stop a queued prompt waits for Resume, while later ones run', async () => {
  const { session, first } = await busySession()
  const held = await session.send('held')
  await session.call('sessions.stop')
  const later = await session.send('later')

  expect(await session.result(first)).toEqual({ outcome: 'stopped' })
  expect(await session.result(later)).toEqual({ outcome: 'answered', reason: 'end_turn' })
  await session.until('idle')
  expect(await session.result(held)).toEqual({ outcome: 'held' })
  expect(await session.prompts()).toEqual([WAIT, 'later'])

  await session.call('sessions.resumeQueue')
  expect(await session.result(held)).toMatchObject({ outcome: 'answered' })
  const log = readFileSync(join(weft.data, 'logs/weft.log'), 'utf8').split('\n')
  expect(log.filter((line) => line.includes(first)).join('\n')).toMatch(
    /Turn started[^]*Stopping the turn[^]*Turn ended.*cancelled/,
  )
})

test('Archive holds the queue, and the session stays archived', async () => {
  const { session } = await busySession()
  await session.send('held')
  await session.call('sessions.update', { archived: true })
  expect(await session.until('idle')).toMatchObject({ archived: true, queue: [{ preview: 'held', state: 'held' }] })
})

test('a prompt that one process has run is not run again by Resume in another', async () => {
  const session = await here.session('mine', weft.project)
  await session.send(script({ waitForFile: join(weft.project, 'go') }))
  const queued = await session.send('once')
  const other = there.at(session.id)
  await other.state(({ queue }) => queue.some(({ preview }: any) => preview === 'once'))
  await expect(other.send('meanwhile')).rejects.toMatchObject({ kind: 'elsewhere' })

  weft.writeFiles({ go: '' })
  expect(await other.result(queued)).toMatchObject({ outcome: 'answered' })
  await other.until('idle')
  await other.call('sessions.resumeQueue')
  await other.until('idle')
  expect((await other.prompts()).slice(1)).toEqual(['once'])
})

test('another process says that a turn waits for an answer, and where', async () => {
  const session = await here.session('mine', weft.project)
  await session.send(script({ run: 'touch a.txt' }, { waitForCancel: true }))
  const other = there.at(session.id)
  expect(await other.until('waiting')).toMatchObject({ waitsIn: `weft serve (pid ${here.server.child.pid})` })
  await session.answer({ allow: true })
  expect(await other.until('working')).not.toHaveProperty('waitsIn')
  await session.call('sessions.stop')
})

test('a queue outlives a kill, and prompts that come before any pane opens do not overwrite it', async () => {
  const doomed = await Client.start(weft)
  const { session, first } = await busySession(doomed)
  await session.send('old')
  await doomed.server.stop('SIGKILL')

  const revived = here.at(session.id)
  await revived.send(WAIT)
  await revived.send('new')
  await revived.until('working')
  expect(await revived.result(first)).toEqual({ outcome: 'interrupted', refused: false })
  expect(await revived.queue()).toEqual(['old (held)', 'new (queued)'])
  await revived.call('sessions.stop')
})

test('a failure says what kind it is and holds the queue, and Retry sends a refused prompt whole', async () => {
  const session = await here.session('mine', weft.project)
  const failure = async (error: any, ...before: any[]) => await session.turn(script(...before, { error }))
  expect(await failure({ code: -32000, message: 'Authentication required' })).toMatchObject({
    outcome: 'failed',
    refused: true,
    failure: { kind: 'login' },
  })
  expect(await failure({ code: -32003, message: 'Quota', data: { resetsAt: '2030-01-01T00:00:00Z' } })).toMatchObject({
    failure: { kind: 'limit', resetsAt: Date.UTC(2030, 0, 1) },
  })
  expect(await failure({ code: -32603, message: 'connect ECONNREFUSED' }, { say: 'Half' })).toMatchObject({
    refused: false,
    failure: { kind: 'network' },
  })
  await session.call('sessions.retry')
  await session.until('idle')
  expect(weft.prompts().at(-1)).toEqual([expect.stringContaining('Go on')])

  const image = { type: 'image', mimeType: 'image/png', data: 'cGl4ZWxz' }
  const refused = script({ waitForFile: join(weft.project, 'fail') }, { error: { code: -32603, message: 'Broken' } })
  await session.send(refused, image)
  const behind = await session.send('behind')
  weft.writeFiles({ fail: '' })
  expect(await session.result(behind)).toEqual({ outcome: 'held' })
  await session.call('sessions.retry')
  await session.until('idle')
  const sent = weft.received('session/prompt').map(({ prompt }) => prompt)
  expect(sent.slice(-2)).toEqual([0, 1].map(() => [{ type: 'text', text: refused }, image]))
})

test('Stop sends the agent one cancel, and quitting tells it that the user did not stop it', async () => {
  const quitting = await Client.start(weft)
  const before = weft.received('session/cancel').length
  // It goes on for a while after the cancel, which a second one would follow.
  const slow = script({ onCancel: 'ignore' }, { say: 'Waiting' }, { waitForFile: 'cancelled' }, { sleep: 300 })
  const session = await quitting.session('mine', weft.project)
  await session.send(slow)
  await session.says('Waiting')
  await session.call('sessions.stop')
  await expect.poll(() => weft.received('session/cancel').length).toBeGreaterThan(before)
  weft.writeFiles({ cancelled: '' })
  await session.until('idle')
  await busySession(quitting)
  await quitting.server.stop()
  const cancels = weft.received('session/cancel').slice(before)
  expect(cancels.map(({ _meta }) => _meta)).toEqual([undefined, { weft: { interrupted: true } }])
})
