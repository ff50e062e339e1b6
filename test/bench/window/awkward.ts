import { report, seed } from '../measure.ts'
import { medianFigures } from './rounds.ts'
import { inWeft } from './streaming.ts'
import type { TimedPage } from './timed-page.ts'

const contents = [
  { name: 'A 5,000-line code block', prompt: 'code lines', size: 5000 },
  { name: 'A 1 MB line', prompt: 'line kb', size: 1000 },
  { name: 'A 20,000-line diff', prompt: 'diff lines', size: 20_000 },
  { name: '50 MB of output', prompt: 'output mb', size: 50 },
  { name: '50 images', prompt: 'images count', size: 50 },
]

/** Receives the content, unfolds it if it is a call, and scrolls back through it in ten jumps. */
async function receive(timed: TimedPage, prompt: string) {
  const { page } = timed
  const before = await timed.uiCpuMs()
  await timed.timePrompt(prompt)
  // By plain selectors: a search by role would be the longest task of all.
  await page.evaluate(() => document.querySelector<HTMLElement>('[role=log] [aria-expanded=false]')?.click())
  await page.waitForFunction(() => !document.querySelector('[role=log] [tabindex="0"] p'))
  await timed.settle()
  await page.evaluate(async () => {
    const scroller = document.querySelector('[role=log] [role=group]') ?? document.querySelector('[role=log]')!
    for (let tenths = 9; tenths >= 0; tenths--) {
      const reversed = getComputedStyle(scroller).flexDirection === 'column-reverse'
      scroller.scrollTop = (scroller.scrollHeight * (reversed ? tenths - 10 : tenths)) / 10
      await new Promise((resolve) => setTimeout(resolve, 100))
    }
  })
  await timed.settle()
  return { cpuMs: (await timed.uiCpuMs()) - before, taskMs: await timed.longestTaskMs() }
}

export async function awkward() {
  for (const { name, prompt, size } of contents) {
    const at = (scale: number) => () => inWeft((timed) => receive(timed, `${prompt}=${size * scale} seed=${seed}`))
    const { once } = await medianFigures({ once: at(1) })
    // One round: these are by far the longest runs.
    const tenfold = await at(10)()
    report(`${name}: longest task (0: under 50)`, once.taskMs, 'ms', 100)
    report('  UI-thread CPU', once.cpuMs, 'ms')
    report('  UI-thread CPU at ten times the size', tenfold.cpuMs / once.cpuMs, 'x', 10)
    report('  longest task at ten times the size', tenfold.taskMs, 'ms', 100)
  }
}
