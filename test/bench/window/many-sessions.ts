import { setTimeout as sleep } from 'node:timers/promises'
import { createWriter } from '../../support/load-agent/writer.ts'
import { median, report, seed } from '../measure.ts'
import { storeSessions } from './opening.ts'
import { medianFigures } from './rounds.ts'
import { loadWeft, openWindow, type WeftWindow } from './weft-window.ts'

const tabOf = ({ page }: WeftWindow, { title }: { title: string }) => page.getByRole('tab', { name: title })

async function streamInEight() {
  await using weft = loadWeft()
  const sessions = await storeSessions(weft, 8)
  await using window = await openWindow(weft)
  const { page } = window
  for (const [at, session] of sessions.entries()) {
    await window.openSession(session)
    await page.locator('textarea').fill(`stream chunks=24000 rate=200 seed=${seed + at}`)
    await page.keyboard.press('Enter')
  }
  for (const [at, split] of ['Split right', 'Split down', 'Split right'].entries()) {
    await tabOf(window, sessions[at]!).click({ button: 'right' })
    await page.getByRole('menuitem', { name: split }).click()
  }
  await page.getByRole('log').nth(3).waitFor()
  await page.locator('textarea').first().focus()
  await sleep(1000)

  await window.askMain('watchDelay')
  await page.evaluate(() => void (probe.longTasks = []))
  const keyMs = await window.traced('eight', () => window.type(95))
  const figures = { keyMs, taskMs: await window.longestTaskMs(), delayMs: await window.askMain('delayP99Ms') }
  // The window draws streams just after a key, which an even rhythm would flatter.
  const { int } = createWriter(seed)
  const unevenKeyMs = await window.type(95, () => int(50, 250))
  const working = await page.getByRole('tab', { name: /working/i }).count()
  if (working < 8) throw new Error(`Only ${working} sessions streamed to the end of the measurement.`)
  return { ...figures, unevenKeyMs }
}

export async function eight() {
  const { weft } = await medianFigures({ weft: streamInEight })
  report('8 sessions at 200 chunks/s, 4 visible: key to paint, p95', weft.keyMs, 'ms', 32)
  report('  with keys 50 to 250 ms apart', weft.unevenKeyMs, 'ms', 32)
  report('  longest task (0: under 50)', weft.taskMs, 'ms', 50)
  report('  event-loop delay in main, p99', weft.delayMs, 'ms', 20)
}

export async function tabs() {
  await using weft = loadWeft()
  const sessions = await storeSessions(weft, 30, 20)
  await using window = await openWindow(weft)
  for (const session of sessions) await window.openSession(session)

  const switches = []
  for (const session of sessions) {
    await window.settle()
    switches.push((await window.timeClick(session.word, tabOf(window, session))).paintedMs)
  }
  report('Switch tabs, 30 open', median(switches), 'ms', 50)

  async function cpuMs() {
    const main = await window.askMain('cpuMs')
    return { own: main + (await window.browserCpuMs(/renderer|GPU/)), all: main + (await window.browserCpuMs()) }
  }
  // The engine collects garbage for a while after the last activity.
  const idleMs = 20_000
  await sleep(idleMs)
  const before = await cpuMs()
  await sleep(idleMs)
  const after = await cpuMs()
  report('Idle with 30 tabs: CPU of main, the page and its drawing', ((after.own - before.own) / idleMs) * 100, '%', 1)
  report('  with the rest of the browser', ((after.all - before.all) / idleMs) * 100, '%')
}

export async function memory() {
  await using weft = loadWeft()
  const sessions = await storeSessions(weft, 200, 5)
  await using window = await openWindow(weft)
  async function heapsAfter(visited: typeof sessions) {
    for (const session of visited) {
      await window.openSession(session)
      await window.page.locator('[role=tab]').evaluateAll(([tab]) => tab!.focus())
      await window.page.keyboard.press('Delete')
      await window.page.waitForFunction(() => !document.querySelector('[role=log]'))
    }
    await window.settle()
    return { window: await window.heapMiB(), main: await window.askMain('heapMiB') }
  }
  // The first sessions load and compile code, which stays.
  const before = await heapsAfter(sessions.slice(0, 20))
  const after = await heapsAfter(sessions)
  report('Open and close 200 sessions: heap of the window, against before', after.window / before.window, 'x', 1.1)
  report('  heap of main', after.main / before.main, 'x', 1.1)
}
