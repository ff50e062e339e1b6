import { setTimeout as sleep } from 'node:timers/promises'
import { percentile, report, seed } from '../measure.ts'
import { serveBaselines } from './baselines.ts'
import { medianFigures } from './rounds.ts'
import { launchPage, type TimedPage } from './timed-page.ts'
import { loadWeft, openWindow, recordSession } from './weft-window.ts'

/** Starts the agent, and loads lazy code and grammars. */
async function warmUp(timed: TimedPage) {
  await timed.timePrompt('stream chunks=150 seed=7')
  await sleep(2000)
}

export async function inWeft<Figures>(work: (timed: TimedPage) => Promise<Figures>) {
  await using weft = loadWeft()
  const session = await recordSession(weft)
  await using window = await openWindow(weft)
  await window.openSession(session)
  await warmUp(window)
  return await work(window)
}

async function inBaseline<Figures>(path: string, work: (timed: TimedPage) => Promise<Figures>) {
  using baselines = await serveBaselines()
  await using timed = await launchPage()
  await timed.goto(baselines.url + path)
  await timed.page.click('#new')
  await sleep(1000)
  await warmUp(timed)
  return await work(timed)
}

export async function burst() {
  const work = (timed: TimedPage) => timed.timePrompt(`stream chunks=5000 seed=${seed}`)
  const { weft, peer } = await medianFigures({
    weft: () => inWeft(work),
    peer: () => inBaseline('/streamdown.html', work),
  })
  report('5,000 chunks at full speed: painted', weft.paintedMs, 'ms')
  report('  against React with Streamdown', weft.paintedMs / peer.paintedMs, 'x', 0.5)
  report('5,000 chunks at full speed: UI-thread CPU', weft.cpuMs, 'ms')
  report('  against React with Streamdown', weft.cpuMs / peer.cpuMs, 'x', 0.5)
}

export async function typing() {
  async function work(timed: TimedPage) {
    let keyMs = NaN
    const { cpuMs } = await timed.timePrompt(
      `stream chunks=2000 rate=200 seed=${seed}`,
      async () => (keyMs = await timed.type(95)),
    )
    return { cpuMs, keyMs }
  }
  /** A run of its own, since looking for the stamps takes CPU time. One has some hundreds of them. */
  async function delays(timed: TimedPage) {
    await timed.page.evaluate(() => probe.followStamps())
    await timed.timePrompt(`stream chunks=2000 rate=200 stamps=1 seed=${seed}`, () => timed.type(95))
    const all = await timed.page.evaluate(() => probe.delays)
    const p95 = (since: keyof (typeof all)[number]) =>
      percentile(
        all.map((delay) => delay[since]),
        0.95,
      )
    return { sinceArrival: p95('sinceArrival'), sinceSent: p95('sinceSent') }
  }
  const { weft, peer, plain } = await medianFigures({
    weft: () => inWeft(work),
    peer: () => inBaseline('/streamdown.html?batch', work),
    plain: () => inBaseline('/floor.html', work),
  })
  const delay = await inWeft(delays)
  report('2,000 chunks at 200/s while typing: UI-thread CPU', weft.cpuMs, 'ms')
  report('  against React with Streamdown, once a frame', weft.cpuMs / peer.cpuMs, 'x', 0.4)
  report('  key to paint, p95', weft.keyMs, 'ms', 16)
  report('    in React with Streamdown', peer.keyMs, 'ms')
  report('    in the plain-text page', plain.keyMs, 'ms')
  report('  text reaching the window to paint, p95', delay.sinceArrival, 'ms', 50)
  report('  text leaving the agent to paint, p95', delay.sinceSent, 'ms', 50)
}
