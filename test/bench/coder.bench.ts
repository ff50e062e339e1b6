// Coder's grep in a large tree against ripgrep alone, and the cost of a call late in a long turn. Linux only.
import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { rgPath } from '@vscode/ripgrep'
import { secretGlobs } from '../../common/secret-files.ts'
import { startMock } from '../support/mock-model.ts'
import { ROOT, stop, Weft } from '../support/weft.ts'
import { cpuMs, startAgent } from './acp-agent.ts'
import { elapsedMs, medians, report } from './measure.ts'

const FILES = Number(process.env.FILES ?? 100_000)
const CALLS = Number(process.env.CALLS ?? 1000)
const ROUNDS = Number(process.env.ROUNDS ?? 5)

await using weft = new Weft()
const mock = await startMock({ dir: weft.project })

async function startCoder() {
  const models = { mock: { ...mock.model, apiKey: mock.env.MOCK_KEY } }
  const config = { agent: { id: 'coder' }, models, storeDir: join(weft.data, 'store'), hiddenPaths: secretGlobs }
  const worker = { command: process.execPath, args: [join(ROOT, 'dist/node/worker.js')], env: weft.env }
  const { child, open, prompt } = await startAgent(worker, weft.project, { weft: config })
  const { sessionId } = await open()
  return { child, prompt: (text: string) => prompt(sessionId, text) }
}

async function measureLongTurn() {
  weft.writeFiles({ 'notes.txt': 'a line of notes\n'.repeat(CALLS) })
  const { child, prompt } = await startCoder()
  const used = new Map<number, number>()
  mock.scripts.long = ({ step }) => {
    mock.requests.length = 0
    if (step % 100 === 0) used.set(step, cpuMs(child.pid!))
    const call = { name: 'read_file', args: { path: 'notes.txt', offset: step + 1, limit: 1 } }
    return step < CALLS ? { calls: [call] } : { text: 'Done.' }
  }
  await prompt('LAB:long')
  await stop(child)
  const perCall = (from: number) => (used.get(from + 100)! - used.get(from)!) / 100
  report(`A turn of ${CALLS} calls: the worker's CPU time for each of the first hundred`, perCall(0), 'ms')
  report('  for each of the last hundred', perCall(CALLS - 100), 'ms')
  report('  the last as a multiple of the first', perCall(CALLS - 100) / perCall(0), 'x', 2)
}

async function measureGrep() {
  const text = 'export const value = compute(items, options)\n'.repeat(40)
  for (let index = 0; index < FILES; index++) {
    const folder = join(weft.project, `package${index % 50}`, `folder${Math.floor(index / 1000)}`)
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, `file${index}.ts`), index % 1000 === 0 ? `${text}needle_${index}\n` : text)
  }
  execFileSync('git', ['init', '--quiet'], { cwd: weft.project })
  const { child, prompt } = await startCoder()
  const pattern = 'needle_\\d+'
  // From the model's call to the request that holds its result.
  let elapsed = 0
  mock.scripts.grep = ({ step, results }) => {
    elapsed = step ? performance.now() - elapsed : performance.now()
    if (step && !results[0]!.includes('needle_0')) throw new Error(`grep gave ${results[0]}`)
    return step ? { text: 'Done.' } : { calls: [{ name: 'grep', args: { pattern } }] }
  }
  const times = await medians(ROUNDS, {
    ripgrep: () => elapsedMs(() => spawnSync(rgPath, ['--line-number', pattern, '.'], { cwd: weft.project })),
    coder: () => prompt('LAB:grep').then(() => elapsed),
  })
  await stop(child)
  report(`ripgrep in ${FILES} files`, times.ripgrep, 'ms')
  report("Coder's grep", times.coder, 'ms')
  report('  as a multiple of ripgrep', times.coder / times.ripgrep, 'x', 1.5)
}

await measureLongTurn()
await measureGrep()
await mock.close()
