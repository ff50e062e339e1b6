import { spawnSync } from 'node:child_process'
import { cpSync } from 'node:fs'
import { turn } from '../../integration/history/parts.ts'
import { addSessions } from '../../integration/history/store.ts'
import { lastWord } from '../../support/load-agent.ts'
import { createWriter, times } from '../../support/load-agent/writer.ts'
import type { Weft } from '../../support/weft.ts'
import { elapsedMs, report, seed } from '../measure.ts'
import { serveBaselines } from './baselines.ts'
import { medianFigures } from './rounds.ts'
import { launchPage } from './timed-page.ts'
import { loadWeft, openWindow, recordSession } from './weft-window.ts'

const historyOf = (turns: number) => `history turns=${turns} seed=${seed}`

/** In a copy of the data folder each time, so that no tab comes back from the round before. */
async function openInWeft(recorded: Weft, session: { id: string; word: string }) {
  await using weft = loadWeft()
  cpSync(recorded.data, weft.data, { recursive: true })
  await using window = await openWindow(weft)
  const { paintedMs } = await window.openSession(session)
  await window.settle()
  return { paintedMs, heapMiB: await window.heapMiB() }
}

async function openAsPlainText(turns: number) {
  using baselines = await serveBaselines()
  await using timed = await launchPage()
  await timed.goto(`${baselines.url}/floor.html#history-${turns}-${seed}`)
  return await timed.timeClick(lastWord(historyOf(turns)), timed.page.locator('#history'))
}

export async function opening() {
  await using short = loadWeft()
  await using long = loadWeft()
  const [shortSession, longSession] = await Promise.all([
    recordSession(short, historyOf(2000)),
    recordSession(long, historyOf(20_000)),
  ])
  const { weft, longer, plain } = await medianFigures({
    weft: () => openInWeft(short, shortSession),
    longer: () => openInWeft(long, longSession),
    plain: () => openAsPlainText(2000),
  })
  report('Open 2,000 turns: painted', weft.paintedMs, 'ms')
  report('  against the plain-text page', weft.paintedMs / plain.paintedMs, 'x', 0.1)
  report('  heap', weft.heapMiB, 'MiB', 40)
  report('Open 20,000 turns: painted, against 2,000', longer.paintedMs / weft.paintedMs, 'x', 1.5)
  report('  heap, against 2,000', longer.heapMiB / weft.heapMiB, 'x', 1.5)
}

/** Stores short sessions without running an agent. Each ends in a word of its own. */
export async function storeSessions(weft: Weft, count: number, turns = 1) {
  const writer = createWriter(seed)
  const sessions = times(count, (at) => {
    const parts = times(turns, () => turn(writer.sentence(), `${writer.markdown(1024)}\n\nENDSESSION${at}X`)).flat()
    const fields = {
      agent: 'load',
      title: `Session ${at}X`,
      cwd: weft.project,
      project: weft.project,
      updatedAt: Date.now() - at * 60_000,
    }
    return [parts, fields] as const
  })
  return (await addSessions(weft.data, ...sessions)).map((id, at) => ({
    id,
    word: `ENDSESSION${at}X`,
    title: `Session ${at}X`,
  }))
}

async function startWindow(weft: Weft) {
  await using timed = await launchPage()
  const start = Date.now()
  const server = await weft.serve()
  const urlMs = Date.now() - start
  await timed.goto(server.url)
  const usableMs = (await timed.page.evaluate(() => probe.usable)) - start
  await server.stop()
  return { urlMs, usableMs }
}

export async function starting() {
  await using empty = loadWeft()
  await using full = loadWeft()
  await storeSessions(empty, 0)
  await storeSessions(full, 10_000)
  const { none, many, node } = await medianFigures({
    none: () => startWindow(empty),
    many: () => startWindow(full),
    node: async () => ({ ms: await elapsedMs(() => spawnSync(process.execPath, ['-e', ''], { env: empty.env })) }),
  })
  report('Start to a usable window', none.usableMs, 'ms')
  report('  with 10,000 sessions, against none', many.usableMs / none.usableMs, 'x', 1.2)
  report('  weft serve prints its address, against a bare Node start', many.urlMs / node.ms, 'x', 4)
}
