import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Effect, Stream } from 'effect'
import { startMock, type Step } from '../support/mock-model.ts'
import { stayingProcess } from '../support/parking.ts'
import { Weft } from '../support/weft.ts'
import { realAgent } from './recipes.ts'

const resetsAt = (Math.ceil(Date.now() / 60_000) + 60) * 60

const refusals: Record<string, { env: object; error: Step['error']; until?: number }> = {
  "a subscription's usage limit": {
    env: { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token-for-the-mock' },
    error: {
      status: 429,
      message: "This request would exceed your account's rate limit.",
      headers: {
        'anthropic-ratelimit-unified-status': 'rejected',
        'anthropic-ratelimit-unified-representative-claim': 'five_hour',
        'anthropic-ratelimit-unified-reset': String(resetsAt),
      },
    },
    until: resetsAt * 1000 + 2000,
  },
  'a plain 429': { env: {}, error: { status: 429, message: 'Slow down.' } },
}

for (const [name, { env, error, until }] of Object.entries(refusals)) {
  await test(`claude is parked by ${name}, and goes on by itself`, async () => {
    await using weft = new Weft()
    // The services run in this process, and would pass its environment on.
    process.env = { ...weft.env, WEFT_ISOLATED: process.env.WEFT_ISOLATED }
    let step: Step = { error }
    const mock = await startMock({ dir: weft.project, scripts: { work: () => step } })
    try {
      const claude = realAgent('claude', { url: mock.url, home: weft.home })
      weft.writeSettings({
        agents: { claude: { ...claude, env: { ...claude.env, ...env, CLAUDE_CODE_MAX_RETRIES: '0' } } },
      })
      await using app = await stayingProcess(weft)

      const { id, result } = await app.start('claude', 'Do the work. LAB:work')
      assert.equal(result.outcome === 'failed' && result.failure.kind, 'limit', JSON.stringify(result))
      const parked = await app.untilParked()
      if (until) assert.equal(parked.until, until)

      step = { text: 'The work is done.' }
      await Effect.gen(function* () {
        const events = yield* app.sessions.turnEvents
        yield* Effect.promise(app.skipWait)
        yield* Stream.runHead(Stream.filter(events, ({ type }) => type === 'ended'))
      }).pipe(Effect.scoped, app.run)
      assert.equal(await app.run(app.sessions.lastAnswer(id)), 'The work is done.')
    } finally {
      await mock.close()
    }
  })
}
