// The bundled worker's start-up against claude-agent-acp, and its memory. Linux only, as the peer runs without a network.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { install } from '../agents/install.ts'
import { isIsolated, runIsolated } from '../agents/isolation.ts'
import { realAgent } from '../agents/recipes.ts'
import { startMock } from '../support/mock-model.ts'
import { CLI, ROOT, stop, Weft } from '../support/weft.ts'
import { startAgent } from './acp-agent.ts'
import { elapsedMs, medians, report } from './measure.ts'

if (!isIsolated()) {
  install('claude')
  process.exit(runIsolated([process.execPath, import.meta.filename]))
}

const ROUNDS = Number(process.env.ROUNDS ?? 9)
const SESSIONS = 20

await using weft = new Weft()
const read = { text: 'Let me look.', tool: 'read', path: 'notes.txt' } as const
const mock = await startMock({
  dir: weft.project,
  scripts: { work: [read, { tool: 'shell', command: 'ls' }, { text: 'Done.' }] },
})
weft.writeSettings({ models: { mock: mock.model } })
weft.writeFiles({ 'notes.txt': 'a line of notes\n'.repeat(300) })

const models = { mock: { ...mock.model, apiKey: mock.env.MOCK_KEY } }
const _meta = { weft: { agent: { id: 'coder' }, models, storeDir: join(weft.data, 'store'), hiddenPaths: [] } }
const worker = { command: process.execPath, args: [join(ROOT, 'dist/node/worker.js')], env: weft.env }
const forOthers = { command: process.execPath, args: [CLI, 'agent', 'coder'], env: { ...weft.env, ...mock.env } }
const claude = realAgent('claude', { url: mock.url, home: weft.home })

const start = (program: typeof worker) => startAgent(program, weft.project, _meta)

const timeOf =
  (program: typeof worker, { toSession = false } = {}) =>
  async () => {
    let started!: Awaited<ReturnType<typeof start>>
    const time = await elapsedMs(async () => {
      started = await start(program)
      if (toSession) await started.open()
    })
    await stop(started.child)
    return time
  }

const memoryOf =
  (program: typeof worker, meta: Record<string, unknown> = _meta) =>
  async () => {
    const { child, agent, open } = await startAgent(program, weft.project, meta)
    for (let count = 0; count < SESSIONS; count++) {
      await agent.request('session/prompt', {
        sessionId: (await open()).sessionId,
        prompt: [{ type: 'text', text: 'LAB:work' }],
      })
    }
    const kibibytes = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)]))
    await stop(child)
    return (kibibytes * 1024) / 1e6
  }

const times = await medians(ROUNDS, {
  worker: timeOf(worker),
  forOthers: timeOf(forOthers),
  claude: timeOf(claude),
  session: timeOf(worker, { toSession: true }),
})
report('claude-agent-acp: start to the answer to initialize', times.claude, 'ms')
report('Worker: start to the answer to initialize', times.worker, 'ms')
report('  as a share of claude-agent-acp', times.worker / times.claude, '', 0.5)
report('weft agent coder: start to the answer to initialize', times.forOthers, 'ms')
report('  as a share of claude-agent-acp', times.forOthers / times.claude, '', 0.5)
report('Worker: start to the first session', times.session, 'ms')

// A hosted model also loads the catalogue of prices.
const hosted = { mock: { provider: 'anthropic', model: 'claude-opus-5', baseUrl: mock.url, apiKey: mock.env.MOCK_KEY } }
const memory = await medians(Math.min(ROUNDS, 3), {
  worker: memoryOf(worker),
  hosted: memoryOf(worker, { weft: { ..._meta.weft, models: hosted } }),
  forOthers: memoryOf(forOthers),
})
report(`Worker: resident memory with ${SESSIONS} sessions, each after two tool calls`, memory.worker, 'MB', 130)
report('  on a hosted model', memory.hosted, 'MB', 130)
report('weft agent coder: the same', memory.forOthers, 'MB', 130)
await mock.close()
