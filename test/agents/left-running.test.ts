import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { Effect, Stream } from 'effect'
import { servicesIn } from '../../main/services.ts'
import { Sessions } from '../../main/sessions/index.ts'
import { Installation } from '../../main/storage/installation.ts'
import { makeRunningCommands } from '../../main/terminal/running-commands.ts'
import { shell, startMock } from '../support/mock-model.ts'
import { ROOT, Weft } from '../support/weft.ts'
import { type RealAgent, versions } from './install.ts'
import { realAgent } from './recipes.ts'

const SERVER = `require('node:http').createServer().listen(4321, '127.0.0.1', () => require('node:fs').writeFileSync('up', ''))`
const START = 'setsid node server.cjs >/dev/null 2>&1 </dev/null & until [ -e up ]; do sleep 0.1; done'

for (const agent of ['coder', ...Object.keys(versions)]) {
  await test(`the command that ${agent} left is listed, and its own helpers are not`, async () => {
    await using weft = new Weft()
    // Codex ends all that a command started when the command exits, and leaves a slow one running instead.
    // Its own sandbox lets nothing listen.
    const start = shell(agent === 'codex' ? 'sleep 600' : START)
    const mock = await startMock({ dir: weft.project, scripts: { serve: [start, { text: 'It runs.' }] } })
    weft.writeFiles({ 'server.cjs': SERVER })
    weft.writeSettings({
      models: { mock: mock.model },
      agents: agent === 'coder' ? {} : { [agent]: realAgent(agent as RealAgent, { url: mock.url, home: weft.home }) },
      mcpServers: { helper: { command: process.execPath, args: [join(ROOT, 'test/fixtures/bridge/mcp-server.ts')] } },
    })
    const realEnvironment = process.env
    process.env = { ...weft.env, ...mock.env, WEFT_ISOLATED: '1' }

    const listed = await Effect.gen(function* () {
      const sessions = yield* Sessions
      const { id } = yield* sessions.create({ agent, cwd: weft.project, preset: 'full' })
      yield* sessions.awaitTurn(id, yield* sessions.prompt(id, [{ type: 'text', text: 'LAB:serve' }]))
      const lists = Stream.filter((yield* makeRunningCommands).changes, (list) => list.length > 0)
      const [commands] = yield* Stream.runCollect(Stream.take(lists, 1))
      return commands!.map(({ command, ports }) => [command, ports])
    })
      .pipe(
        Effect.provide(servicesIn(weft.data)),
        Effect.provideService(Installation, {
          ...Installation.defaultValue(),
          worker: join(ROOT, 'dist/node/worker.js'),
        }),
        Effect.runPromise,
      )
      .finally(() => ((process.env = realEnvironment), mock.close()))
    assert.deepEqual(listed, [agent === 'codex' ? ['sleep 600', []] : ['node server.cjs', [4321]]])
  })
}
