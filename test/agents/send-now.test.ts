import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Client } from '../support/client.ts'
import { shell, startMock } from '../support/mock-model.ts'
import { Weft } from '../support/weft.ts'
import { realAgent } from './recipes.ts'

for (const agent of ['coder', 'claude', 'codex'] as const) {
  await test(`Send now and a rejection's note reach a running turn of ${agent}`, { timeout: 180_000 }, async (t) => {
    await using weft = new Weft()
    const mock = await startMock({ dir: weft.project })
    t.after(() => mock.close())
    Object.assign(weft.env, mock.env)
    const agents = agent === 'coder' ? {} : { [agent]: realAgent(agent, { url: mock.url, home: weft.home }) }
    weft.writeSettings({ models: { mock: mock.model }, agents })
    const client = await Client.start(weft)
    const requests = (name: string) => mock.requests.filter(({ script }) => script === name)
    const ends = async (session: Awaited<ReturnType<Client['session']>>) =>
      (await session.items()).flatMap(({ type, reason }) => (type === 'finish' ? reason : []))

    const sent = Promise.withResolvers<void>()
    mock.scripts.steer = [{ text: 'Looking.', ...shell('ls'), hold: sent.promise }, { text: 'Done.' }]
    const steered = await client.session(agent, weft.project, 'full')
    const first = await steered.send('Please run LAB:steer')
    await steered.says('Looking')
    await steered.call('sessions.sendNow', { turnId: await steered.send('Indent with quince') })
    await steered.shows(/quince/)
    sent.resolve()
    assert.equal((await steered.result(first)).outcome, 'answered')
    assert.match(requests('steer')[1]!.raw, /Indent with quince/)
    assert.deepEqual(await ends(steered), ['end_turn'])

    // The model goes on calling until it hears the note, and nobody answers a second request.
    mock.scripts.note = ({ raw, step }) =>
      raw.includes('medlar') ? { text: 'Understood.' } : shell(`touch rejected${step}.txt`)
    const rejected = await client.session(agent, weft.project, 'ask')
    const second = await rejected.send('Please run LAB:note')
    await rejected.answer({ allow: false, note: 'Use medlar instead' })
    assert.equal((await rejected.result(second)).outcome, 'answered')
    assert.match(requests('note').at(-1)!.raw, /Use medlar instead/)
  })
}
