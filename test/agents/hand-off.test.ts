import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Effect } from 'effect'
import { SessionStore } from '../../main/history/index.ts'
import { accountFor, handOff } from '../../main/runs/hand-off.ts'
import { servicesIn } from '../../main/services.ts'
import { startMock } from '../support/mock-model.ts'
import { Weft } from '../support/weft.ts'
import { realAgent } from './recipes.ts'

const agent = 'claude'

await test(`a conversation that is handed off from coder reaches the model of ${agent}`, async () => {
  await using weft = new Weft()
  const first = await startMock({ dir: weft.project, scripts: { name: [{ text: 'I would call it Quillfeather.' }] } })
  const second = await startMock({ dir: weft.project, scripts: { name: [{ text: 'Taking over.' }] } })
  try {
    Object.assign(weft.env, first.env)
    weft.writeSettings({
      models: { mock: first.model },
      agents: { [agent]: realAgent(agent, { url: second.url, home: weft.home }) },
    })
    const { id } = await weft.run('--agent', 'coder', 'The parser for lighthouse logs needs a name. LAB:name')

    const next = await Effect.gen(function* () {
      const source = yield* (yield* SessionStore).get(id)
      return yield* handOff(source, { agent, purpose: 'continue', account: yield* accountFor(source, {}) })
    }).pipe(Effect.provide(servicesIn(weft.data)), Effect.runPromise)
    const { answer } = await weft.run('--session', next, 'Go on from there. LAB:name')

    assert.match(answer, /Taking over/)
    const sent = second.requests.findLast(({ script }) => script === 'name')?.prompts.join('\n') ?? ''
    assert.match(
      sent,
      /User: The parser for lighthouse logs[^]*Agent: I would call it Quillfeather[^]*Go on from there/,
    )
  } finally {
    await Promise.all([first.close(), second.close()])
  }
})
