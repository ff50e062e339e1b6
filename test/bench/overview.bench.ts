// Times the overview of many tasks in Chromium. TASKS=5 ROUNDS=1 gives a quick look.
import type { Page } from '@playwright/test'
import { Repository } from '../support/repository.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { Weft } from '../support/weft.ts'
import { report } from './measure.ts'
import { medianFigures } from './window/rounds.ts'
import { launchPage } from './window/timed-page.ts'

const count = Number(process.env.TASKS ?? 50)

await using weft = new Weft({ agents: { one: scriptedAgent() }, policy: { preset: 'full' } })
Repository.create(weft.project, { 'shared.txt': 'start\n' })
for (let at = 0; at < count; at++) {
  // Every fifth changes the same line, so that there are conflicts to foresee.
  const write = { write: at % 5 === 0 ? 'shared.txt' : `own-${at}.txt`, content: `task ${at}\n` }
  await weft.run('--agent', 'one', '--worktree', '--check', 'true', `Task ${at}\n${script(write)}`)
}

/** From the next press of the mouse, or else from the start of the page, until a frame has every task's Land button. */
function untilPainted(page: Page, from: 'click' | 'start') {
  return page.evaluate(
    ([wanted, isClick]) =>
      new Promise<number>((resolve) => {
        let start = 0
        if (isClick)
          addEventListener('pointerdown', ({ timeStamp }) => (start = timeStamp), { capture: true, once: true })
        const landButtons = () =>
          [...document.querySelectorAll('td button')].filter(({ textContent }) => textContent === 'Land')
        const look = () =>
          landButtons().length < wanted
            ? requestAnimationFrame(look)
            : setTimeout(() => resolve(performance.now() - start))
        requestAnimationFrame(look)
      }),
    [count, from === 'click'] as const,
  )
}

async function open() {
  const server = await weft.serve()
  await using timed = await launchPage()
  const { page } = timed
  await timed.goto(`${server.url}#/history`)
  await timed.settle()
  const painted = untilPainted(page, 'click')
  await page.getByRole('button', { name: 'Tasks' }).click()
  const clickMs = await painted
  await page.reload({ waitUntil: 'commit' })
  const loadMs = await untilPainted(page, 'start')
  await server.stop()
  return { clickMs, loadMs }
}

const { overview } = await medianFigures({ overview: open })
report(`The overview of ${count} tasks: from a click until painted`, overview.clickMs, 'ms', 200)
report('  from loading the whole window', overview.loadMs, 'ms')
