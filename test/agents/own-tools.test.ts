import assert from 'node:assert/strict'
import { test } from 'node:test'
import { type MockRequest, startMock } from '../support/mock-model.ts'
import { Weft } from '../support/weft.ts'
import { type RealAgent, versions } from './install.ts'
import { realAgent } from './recipes.ts'
import { weftCall } from './weft-call.ts'

const TOOL = 'run_outside_sandbox'
const args = { command: 'cat app/.env', reason: 'The file is hidden.' }

for (const agent of ['coder', ...Object.keys(versions)]) {
  await test(`${agent} runs a command outside the sandbox, which is judged and logged once`, async () => {
    await using weft = new Weft()
    weft.writeFiles({ 'app/.env': 'WORD=quince\n' })
    // Qwen Code connects to its servers in the background, and the scripted model is quicker than that.
    const outside = (request: MockRequest) =>
      request.results.every((result) => result.includes('not registered'))
        ? { text: 'Wait.', gap: 500, calls: [weftCall(agent, request, TOOL, args)] }
        : { text: 'Done.' }
    const mock = await startMock({ dir: weft.project, scripts: { outside } })
    try {
      Object.assign(weft.env, mock.env)
      weft.writeSettings({
        models: { mock: mock.model },
        agents: agent === 'coder' ? {} : { [agent]: realAgent(agent as RealAgent, { url: mock.url, home: weft.home }) },
        policy: { rules: [{ effect: 'allow', command: args.command, outside: true }] },
      })
      await weft.run('--agent', agent, '--preset', 'auto', 'LAB:outside')

      assert.match(mock.requests.findLast(({ script }) => script === 'outside')!.results.join(), /quince/)
      const log = JSON.parse((await weft.cli(['policy', 'log', '--json'])).stdout)
      assert.deepEqual(
        log.map(({ tool, subject, outcome }: any) => [tool, subject, outcome]),
        [[TOOL, args.command, 'allowed']],
      )
    } finally {
      await mock.close()
    }
  })
}
