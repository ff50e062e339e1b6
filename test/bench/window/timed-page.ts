import { writeFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { chromium, type Locator } from '@playwright/test'
import { launchOptions } from '../../support/browser.ts'
import { lastWord } from '../../support/load-agent.ts'
import { percentile } from '../measure.ts'
import { installProbe } from './probe.ts'

/** A page in a fresh browser, with the means to time it. */
export async function launchPage() {
  const browser = await chromium.launch(launchOptions)
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } })
  page.setDefaultTimeout(120_000)
  page.on('pageerror', (error) => console.error(error))
  await page.addInitScript(installProbe)
  const [cdp, browserCdp] = [await page.context().newCDPSession(page), await browser.newBrowserCDPSession()]

  async function metric(wanted: string) {
    const { metrics } = await cdp.send('Performance.getMetrics')
    return metrics.find(({ name }) => name === wanted)!.value
  }
  const uiCpuMs = async () => (await metric('ThreadTime')) * 1000

  /** Sent without waiting for the page, as a keyboard does. */
  const press = (key: string, windowsVirtualKeyCode: number, text: string) =>
    Promise.all([
      cdp.send('Input.dispatchKeyEvent', { type: 'keyDown', key, windowsVirtualKeyCode, text }),
      cdp.send('Input.dispatchKeyEvent', { type: 'keyUp', key, windowsVirtualKeyCode }),
    ])

  /** Waits for a quiet quarter of a second, so that work that was put off is counted too. */
  async function settle() {
    for (let before = -Infinity, now = await uiCpuMs(); now - before > 10; [before, now] = [now, await uiCpuMs()])
      await sleep(250)
  }

  /** With PROFILE=path, saves a trace of `work` as path-name.json, for Chrome's developer tools. */
  async function traced<Result>(name: string, work: () => Promise<Result>) {
    if (!process.env.PROFILE) return work()
    await browser.startTracing(page)
    const result = await work()
    writeFileSync(`${process.env.PROFILE}-${name}.json`, await browser.stopTracing())
    return result
  }

  /** From `start` until `word` is painted. */
  async function time(word: string, start: () => Promise<unknown>) {
    await page.evaluate((wanted) => probe.arm(wanted), word)
    return traced(word, async () => {
      const before = await uiCpuMs()
      const [paintedMs] = await Promise.all([page.evaluate(() => probe.painted), start()])
      return { paintedMs, cpuMs: (await uiCpuMs()) - before }
    })
  }

  return {
    page,
    uiCpuMs,
    settle,
    traced,
    time,
    async goto(url: string) {
      await page.goto(url)
      await cdp.send('Performance.enable')
      // Playwright would copy every WebSocket frame to itself, and has no public way to stop that.
      await (page as any)._connection.toImpl(page).delegate._mainFrameSession._client.send('Network.disable')
    },
    async timeClick(word: string, target: Locator) {
      await target.scrollIntoViewIfNeeded()
      const { x, y, width, height } = (await target.boundingBox())!
      return time(word, () => page.mouse.click(x + width / 2, y + height / 2))
    },
    async timePrompt(prompt: string, meanwhile?: () => Promise<unknown>) {
      await page.locator('textarea').last().fill(prompt)
      return time(lastWord(prompt), () => Promise.all([press('Enter', 13, '\r'), meanwhile?.()]))
    },
    /** Types about ten keys a second, or with these gaps, and gives the 95th percentile from key to paint. */
    async type(count: number, gapMs = () => 103) {
      await sleep(100)
      await page.evaluate(() => void (probe.slowKeys = []))
      const presses = []
      for (let dueMs = 0; presses.length < count; dueMs += gapMs())
        presses.push(sleep(dueMs).then(() => press('x', 88, 'x')))
      await Promise.all(presses)
      const slow = await page.evaluate(() => probe.slowKeys)
      return percentile([...slow, ...Array(Math.max(0, count - slow.length)).fill(0)], 0.95)
    },
    longestTaskMs: () => page.evaluate(() => Math.max(0, ...probe.longTasks)),
    async heapMiB() {
      await cdp.send('HeapProfiler.collectGarbage')
      return (await metric('JSHeapUsedSize')) / 2 ** 20
    },
    /** Of every process of the browser, or of those of some types. */
    async browserCpuMs(types = /./) {
      const { processInfo } = await browserCdp.send('SystemInfo.getProcessInfo')
      return processInfo.filter(({ type }) => types.test(type)).reduce((sum, { cpuTime }) => sum + cpuTime * 1000, 0)
    },
    [Symbol.asyncDispose]: () => browser.close(),
  }
}

export type TimedPage = Awaited<ReturnType<typeof launchPage>>
