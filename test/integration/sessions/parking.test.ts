import { Effect } from 'effect'
import { expect, test } from 'vitest'
import { unpark } from '../../../main/sessions/index.ts'
import { Database } from '../../../main/storage/database.ts'
import { stayingProcess } from '../../support/parking.ts'
import { script, scriptedAgent, type Step } from '../../support/scripted-agent.ts'
import { Weft } from '../../support/weft.ts'

const HOUR = 3_600_000
const settings = { agents: { mine: scriptedAgent() } }
const limit = (resetsAt: number): Step => ({
  error: { code: -32003, message: 'You have hit your limit', data: { resetsAt: new Date(resetsAt).toISOString() } },
})
const offline: Step = { error: { code: -32603, message: 'fetch failed' } }

test('a usage limit parks a session until the time that the agent gave, and it goes on after a restart', async () => {
  await using weft = new Weft(settings)
  const resetsAt = Date.now() + HOUR
  let id: string
  {
    await using first = await stayingProcess(weft)
    id = (await first.start('mine', script({ say: 'Half done.' }, limit(resetsAt)))).id
    expect(await first.untilParked()).toEqual({
      sessionId: id,
      reason: 'limit',
      message: 'You have hit your limit',
      until: resetsAt + 2000,
    })
  }
  await using second = await stayingProcess(weft)
  await using third = await stayingProcess(weft)
  await second.skipWait()
  await expect.poll(() => third.run(third.sessions.lastAnswer(id))).toContain('Go on from where you were')
  await Promise.all([second, third].map(({ run, sessions }) => run(sessions.idle(id))))
  const turns = await third.run(
    Effect.flatMap(Database, (database) => database.read((sql) => sql.all('SELECT 1 FROM turn_states'))),
  )
  expect(turns).toHaveLength(2)
  expect(await third.parked()).toEqual([])
})

test('without a network the pauses grow, and after nine tries the failure stands', async () => {
  await using weft = new Weft(settings)
  await using app = await stayingProcess(weft)
  const rows = Effect.flatMap(Database, (database) => database.read((sql) => sql.all('SELECT 1 FROM parked_sessions')))
  await app.start('mine', script(offline))
  const pauses: number[] = []
  while (pauses.length < 9) {
    await expect.poll(async () => (await app.parked())[0]?.until).toBeGreaterThan(0)
    pauses.push(Math.round(((await app.untilParked()).until - Date.now()) / 60_000))
    await app.skipWait()
  }
  expect(pauses).toEqual([0, 1, 2, 5, 15, 30, 60, 120, 120])
  await expect.poll(() => app.run(rows)).toEqual([])
})

test('a message from the user or Stop ends the wait, and other failures are not tried again', async () => {
  await using weft = new Weft(settings)
  await using app = await stayingProcess(weft)
  await app.start('mine', script({ error: { code: -32603, message: 'The model does not exist.' } }))
  const { id } = await app.start('mine', script(limit(Date.now() + HOUR)))
  await app.untilParked()
  expect((await app.parked()).map(({ sessionId }) => sessionId)).toEqual([id])

  await app.run(app.sessions.prompt(id, [{ type: 'text', text: script({ waitForCancel: true }) }]))
  await expect.poll(app.parked).toEqual([])
  await app.run(app.sessions.stop(id))

  const other = await app.start('mine', script(offline))
  await app.untilParked()
  await app.run(unpark(other.id))
  expect(await app.parked()).toEqual([])
})
