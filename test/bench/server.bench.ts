// One `weft serve` in a large repository: what a session feels of the work of others, and what a long one costs.
import { readFileSync } from 'node:fs'
import { Client } from '../support/client.ts'
import { Repository } from '../support/repository.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { Weft } from '../support/weft.ts'
import { fillRepository, pathOf } from './large-repository.ts'
import { elapsedMs, median, report } from './measure.ts'

const FILES = Number(process.env.FILES ?? 10_000)
const TURNS = 300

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

const [early, middle, late] = [await upTo(30), await upTo(TURNS / 2), await upTo(TURNS)]
report(`A turn that changes one of ${FILES} files`, early.ms, 'ms')
report(`  the same after ${TURNS} turns, to that`, late.ms / early.ms, 'x', 1.5)
report('Server memory after 30 turns', early.megabytes, 'MB')
report(`  after ${TURNS / 2}`, middle.megabytes, 'MB')
report(`  after ${TURNS}`, late.megabytes, 'MB')

const making = { done: false }
const made = client
  .call('runs.create', { folder: weft.project, topic: 'Another task', runs: [{ agent: 'mine' }], worktree: {} })
  .finally(() => (making.done = true))
const meanwhile = []
while (!making.done) meanwhile.push(await turn())
await made
report(
  `The slowest of ${meanwhile.length} turns while a worktree is made, to one alone`,
  Math.max(...meanwhile) / late.ms,
  'x',
)
client.close()
