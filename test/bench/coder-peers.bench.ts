// One scripted task of 30 calls on Coder and on the real Claude and Codex adapters. Linux only, as they run without a network.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { install } from '../agents/install.ts'
import { isIsolated, runIsolated } from '../agents/isolation.ts'
import { realAgent } from '../agents/recipes.ts'
import { shell, startMock, type Step } from '../support/mock-model.ts'
import { cachedContentOf } from '../support/mock-model/refusals.ts'
import { ROOT, stop, Weft } from '../support/weft.ts'
import { cpuMs, startAgent } from './acp-agent.ts'
import { median, report } from './measure.ts'

if (!isIsolated()) {
  install('claude')
  install('codex')
  process.exit(runIsolated([process.execPath, import.meta.filename]))
}

const ROUNDS = Number(process.env.ROUNDS ?? 3)
const FILES = Array.from({ length: 10 }, (_, index) => `part${index}.js`)
const source = `${Array.from({ length: 60 }, (_, line) => `export const value${line} = compute(${line})\n`).join('')}// OLD\n`

/** The models that the two adapters ask for, so that Coder speaks the same API and reasons too. */
const PEERS = {
  claude: { provider: 'anthropic', model: 'claude-opus-5' },
  codex: { provider: 'openai', model: 'gpt-5.5' },
} as const

async function runTask(peer: keyof typeof PEERS, isCoder: boolean) {
  await using weft = new Weft()
  weft.writeFiles(Object.fromEntries(FILES.map((name) => [name, source])))
  execFileSync('git', ['init', '--quiet'], { cwd: weft.project })
  const task = FILES.flatMap((name): Step[] => [
    { think: 'I should read the next file.', tool: 'read', path: join(weft.project, name) },
    { text: 'Now the change.', tool: 'edit', path: join(weft.project, name), from: '// OLD', to: '// NEW' },
    shell(`grep -n NEW ${name}`),
  ])
  const mock = await startMock({ dir: weft.project, scripts: { task: [...task, { text: 'Done.' }] } })
  const models = { mock: { ...PEERS[peer], baseUrl: mock.url, apiKey: mock.env.MOCK_KEY } }
  const config = { weft: { agent: { id: 'coder' }, models, storeDir: join(weft.data, 'store'), hiddenPaths: [] } }
  const coder = { command: process.execPath, args: [join(ROOT, 'dist/node/worker.js')], env: weft.env }
  const { child, open, prompt } = await (isCoder
    ? startAgent(coder, weft.project, config)
    : startAgent(realAgent(peer, { url: mock.url, home: weft.home }), weft.project))

  await prompt((await open()).sessionId, 'LAB:task')

  const cpu = cpuMs(child.pid!)
  child.stdin.end()
  await stop(child)
  await mock.close()
  const undone = FILES.filter((name) => !readFileSync(join(weft.project, name), 'utf8').includes('// NEW'))
  if (undone.length > 0) throw new Error(`${isCoder ? 'Coder' : peer} did not change ${undone.join(', ')}.`)
  const contents = mock.requests.filter(({ script }) => script).map(({ body }) => cachedContentOf(body))
  return {
    cpu,
    kilobytes: mock.requests.reduce((sum, { raw }) => sum + Buffer.byteLength(raw), 0) / 1000,
    cacheMisses: contents.slice(1).filter((content, at) => !content.startsWith(contents[at]!)).length,
  }
}

for (const peer of ['claude', 'codex'] as const) {
  const rounds = []
  for (let round = 0; round < ROUNDS; round++)
    rounds.push({ theirs: await runTask(peer, false), ours: await runTask(peer, true) })
  for (const [figure, name, unit] of [
    ['kilobytes', 'request bytes', 'kB'],
    ['cpu', 'CPU time, with its start and its commands', 'ms'],
  ] as const) {
    const theirs = median(rounds.map((round) => round.theirs[figure]))
    const ours = median(rounds.map((round) => round.ours[figure]))
    report(`${peer}, 30 calls: ${name}`, theirs, unit)
    report('  Coder on the same API', ours, unit)
    report(`  as a share of ${peer}`, ours / theirs, '', 0.5)
  }
  report(
    "Coder's requests that do not begin with the one before",
    Math.max(...rounds.map(({ ours }) => ours.cacheMisses)),
    '',
    0,
  )
}
