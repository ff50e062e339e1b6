// One `weft serve` in a large repository: what a session feels of the work of others, and what a long one costs.
import { readFileSync } from 'node:fs'
import { Client } from '../support/client.ts'
import { Repository } from '../support/repository.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { Weft } from '../support/weft.ts'
import { fillRepository, pathOf } from './large-repository.ts'
import { elapsedMs, median, report } from './measure.ts'

const FILES = Number(process.env.FILES ?? 10_000)
const TURNS = Number(process.env.TURNS ?? 300)

await using weft = new Weft()
weft.writeSettings({
  agents: { mine: scriptedAgent() },
  policy: { preset: 'full' },
  projects: { [weft.project]: { setup: '' } },
})
await fillRepository(Repository.create(weft.project), FILES)
const client = await Client.start(weft)
const session = await client.session('mine', weft.project)

let turns = 0
const turn = () =>
  elapsedMs(() =>
    session.turn(script({ say: 'Some words. ', times: 200 }, { write: pathOf(++turns), content: `${turns}\n` })),
  )
const megabytes = () =>
  Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${client.server.child.pid}/status`, 'utf8'))![1]) / 1024

async function upTo(count: number) {
  const times = []
  while (turns < count) times.push(await turn())
  return { ms: median(times.slice(-20)), megabytes: megabytes() }
}

const [early, middle, late] = [await upTo(TURNS / 10), await upTo(TURNS / 2), await upTo(TURNS)]
report(`A turn that changes one of ${FILES} files`, early.ms, 'ms')
report(`  the same after ${TURNS} turns, to that`, late.ms / early.ms, 'x', 1.5)
report(`Server memory after ${TURNS / 10} turns`, early.megabytes, 'MB')
report(`  after ${TURNS / 2}`, middle.megabytes, 'MB')
report(`  after ${TURNS}`, late.megabytes, 'MB')
// Compiled code and caches still grow during the first hundred turns.
report(`  after ${TURNS}, to after ${TURNS / 2}`, late.megabytes / middle.megabytes, 'x', 1.1)

/** The work competes for the processor, so a turn may be slower. One that waits for a lock lasts as long as the work. */
async function meanwhile(name: string, work: () => Promise<unknown>) {
  const state = { done: false }
  const working = elapsedMs(work).finally(() => (state.done = true))
  const times = []
  while (!state.done) times.push(await turn())
  report(name, await working, 'ms')
  report(`  the slowest of ${times.length} turns meanwhile, to one alone`, Math.max(...times) / late.ms, 'x', 3)
}

const tasks: { id: string; worktree: { root: string } }[] = []
await meanwhile('Making three worktrees', async () => {
  const runs = Array.from({ length: 3 }, () => ({ agent: 'mine' }))
  const { sessionIds } = await client.call('runs.create', { folder: weft.project, topic: 'Others', runs, worktree: {} })
  for (const id of sessionIds) {
    tasks.push(await client.call('tasks.watchOne', { id }, ({ worktree }) => worktree.phase === 'open'))
  }
})

const [{ id, worktree }] = tasks
const edited = Array.from({ length: FILES / 2 }, (_, n) => [pathOf(n), `// Rewritten ${n}\n`])
new Repository(worktree.root).write(Object.fromEntries(edited))
await meanwhile(`Loading Changes with ${edited.length} edited files`, () => client.call('tasks.changes', { id }))

const protectedTurns = (await session.items()).filter(({ type }) => type === 'changes').length
report('Turns that lost their checkpoint', turns - protectedTurns, '', 0)
client.close()
