// SCALE=0.05 gives a quicker run, with fewer stored sessions.
import { statSync } from 'node:fs'
import { type Entry, Sequencer } from '../../common/transcript/index.ts'
import { erase } from '../../main/history/sessions/erase.ts'
import { listSessions } from '../../main/history/sessions/listing.ts'
import { scrub } from '../../main/history/sessions/scrub.ts'
import { usage } from '../../main/history/turns/usage.ts'
import { killAndCheck, weftToKill } from '../integration/history/crash.ts'
import { newRecord, type OpenHistory, scratchHistory } from '../integration/history/store.ts'
import { corpus } from './history-corpus.ts'
import { elapsedMs, medians, report, seed } from './measure.ts'

const DAY = 86_400_000
const scale = Number(process.env.SCALE ?? 1)
const { between, words, turn } = corpus(seed)
let added = 0
let clock = Date.UTC(2025, 0, 1)

/** Adds a session, `perCommit` entries at a time, and gives its id and the size of its text. */
async function addSession(
  { run, sessions, journal }: OpenHistory,
  turns: number,
  deltaLength?: number,
  perCommit = Infinity,
) {
  const pinned = ++added <= 5 && turns <= 50
  const record = newRecord({
    pinned,
    updatedAt: clock,
    agent: `agent-${between(1, 4)}`,
    project: `/project-${between(1, 40)}`,
  })
  await run(sessions.create(record))
  const sequencer = new Sequencer()
  const made = Array.from({ length: turns }, () => turn(deltaLength))
  const entries = made.flatMap(({ parts }) =>
    parts.map((part) =>
      sequencer.place(part, (clock += part.type === 'prompt' ? between(5000, 120_000) : between(10, 400))),
    ),
  )
  let batch: Entry[] = []
  for (const entry of entries) {
    const full = batch.push(entry) >= perCommit || (perCommit < Infinity && entry.part.type === 'finish')
    if (!full && entry !== entries.at(-1)) continue
    await run(journal.append(record.id, batch))
    batch = []
  }
  return { id: record.id, seq: sequencer.position.seq, size: made.reduce((sum, { size }) => sum + size, 0) }
}

{
  await using scratch = scratchHistory()
  const writer = await scratch.open()
  const sessionCount = Math.round(10_000 * scale)
  const long = await addSession(writer, 2000, 16)
  let size = long.size
  for (let count = 0; count < sessionCount; count++) size += (await addSession(writer, 50)).size
  await writer.close()
  console.log(`${sessionCount} sessions, ${sessionCount * 100} messages, ${Math.round(size / 1e6)} MB of text`)
  report('Database size', statSync(scratch.file).size / size, 'x', 3)

  const { run, database, journal, sessions, search } = await scratch.open()
  const searching =
    (query: string, filter = {}) =>
    () =>
      elapsedMs(() => search(query, filter))
  const figures = await medians(9, {
    'First page of the list': () =>
      elapsedMs(() => run(database.read((sql) => listSessions(sql, { filter: {}, limit: 100 })))),
    'Search: the commonest word': searching('the'),
    'Search: one letter': searching('t'),
    'Search: two common words': searching('the file'),
    'Search: a common word in one project': searching('error', { project: '/project-7' }),
    'Search: a rare word in one project': searching(words[40_000], { project: '/project-7' }),
    'Search: a common word in a few old sessions': searching('the', { pinned: true }),
    'Search: a rare prefix of many words': searching('quzo'),
    'Search: a rare word': searching(words[40_000]),
    'Search: a rare word and the commonest': searching(`${words[40_000]} the`),
    'Search: a phrase of two common words': searching('"the file"'),
    'Search: an absent word': searching('xylophone'),
  })
  for (const [name, ms] of Object.entries(figures)) report(name, ms, 'ms', 50)

  const seeks: number[] = []
  for (let round = 0; round < 50; round++) {
    seeks.push(await elapsedMs(() => run(journal.page(long.id, { count: 100, seq: between(1, long.seq) }))))
  }
  report('Slowest of 50 seeks in a 2,000-turn session', Math.max(...seeks), 'ms', 100)

  const month = Array.from({ length: 30 }, (_, day) => [clock - (day + 1) * DAY, clock - day * DAY] as const)
  report('Usage of 30 days', await elapsedMs(() => run(usage(month))), 'ms')

  const [newest] = await run(sessions.recent(1))
  const erasing = await elapsedMs(() => run(erase(database, newest.id)))
  report('Deleting a session: its rows, its words, the log and the backups', erasing, 'ms', 1000)
  report('  until stray copies have gone too', erasing + (await elapsedMs(() => run(scrub(database)))), 'ms', 1000)
}

for (const megabytes of [1, 4]) {
  await using scratch = scratchHistory()
  const history = await scratch.open()
  const { size } = await addSession(history, 2000 * megabytes, 4, 20)
  await history.close()
  const name = `Database size, for ${megabytes} MB that streamed in slowly, 4 characters a chunk`
  report(name, statSync(scratch.file).size / size, 'x', 3)
}

{
  await using scratch = scratchHistory()
  const history = await scratch.open()
  const before = process.cpuUsage()
  await addSession(history, 2000, 4, 500)
  const { user, system } = process.cpuUsage(before)
  report('CPU to record and index 200,000 chunks', (user + system) / 1000, 'ms')
}

{
  await using weft = weftToKill()
  const kills = 50
  let published = 0
  for (let kill = 0; kill < kills; kill++) published += await killAndCheck(weft, between(0, 400))
  console.log(
    `${kills} kills of weft run with SIGKILL: all ${published} printed parts were kept, and every integrity check passed`,
  )
}
