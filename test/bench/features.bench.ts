// Times each feature once, in a small project and in one ten times its size.
import { chromium, expect as atOnce } from '@playwright/test'
import { launchOptions } from '../support/browser.ts'
import { Client } from '../support/client.ts'
import { Repository } from '../support/repository.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { TerminalPane } from '../support/terminal.ts'
import { toolsOf } from '../support/weft-tools.ts'
import { Weft } from '../support/weft.ts'
import { App } from '../support/window.ts'
import { fillRepository, pathOf } from './large-repository.ts'
import { elapsedMs } from './measure.ts'

const expect = atOnce.configure({ timeout: 60_000 })

/** At size 1 there are 2,000 files and 2 tasks, each of which changes 20 files and writes 500 lines. */
async function timeFeatures(size: number) {
  const times = new Map<string, number>()
  const time = async (name: string, work: () => Promise<unknown>) => void times.set(name, await elapsedMs(work))

  await using weft = new Weft()
  const project = { setup: 'sleep 1', check: 'true', checkAfterTurn: 'run', starterRulesOffered: true }
  weft.writeSettings({ agents: { mine: scriptedAgent() }, projects: { [weft.project]: project } })
  await fillRepository(Repository.create(weft.project), 2000 * size)
  async function cli(...args: string[]) {
    const { status, stderr } = await weft.cli(args)
    if (status !== 0) throw new Error(stderr)
  }
  const ids: string[] = []
  for (let task = 0; task < 2 * size; task++) {
    const edited = Array.from({ length: 20 * size }, (_, n) => pathOf(task * 20 * size + n)).join(' ')
    const run = `seq ${500 * size} > long-${task}.txt; echo more | tee -a ${edited}`
    const prompt = `Task ${task}\n${script({ run }, { say: 'Some words. ', times: 100 * size })}`
    await time('weft run --worktree, with a check', async () => {
      ids.push((await weft.run('--agent', 'mine', '--worktree', '--preset', 'auto', '--check', 'true', prompt)).id)
    })
  }
  await time('weft land', () => cli('land', ids.pop()!))
  await time('weft tasks', () => cli('tasks'))
  await time('weft blame', () => cli('blame', `long-${ids.length}.txt`))
  await time('weft doctor', () => cli('doctor'))

  await using browser = await chromium.launch(launchOptions)
  const page = await browser.newPage()
  const app = new App(page, weft)
  await app.open(ids[0])
  await app.composer.waitFor()
  // Playwright's own waiting looks less and less often.
  const shown = (selector: string, text = '') =>
    page.waitForFunction(
      ([all, wanted]) => [...document.querySelectorAll(all!)].some(({ textContent }) => textContent.includes(wanted!)),
      [selector, text],
      { timeout: 60_000 },
    )
  const visit = (route: string) => page.evaluate((hash) => (location.hash = hash), route)

  await time('Go to file', async () => {
    await page.keyboard.press('Control+p')
    await page.keyboard.insertText('long-0')
    await shown('[role=option]', 'long-0.txt')
  })
  await time('The file viewer, with blame', async () => {
    await page.keyboard.press('Enter')
    await shown('[aria-label^="Line 1 by"]')
  })
  await page.keyboard.press('Escape')
  await expect(app.composer).toBeFocused()
  const terminal = await TerminalPane.open(page)
  await terminal.run('true')
  await time('A terminal prints 100,000 lines', async () => {
    await terminal.run(`seq ${100_000 * size}; echo fin''ished`)
    await shown('.xterm-rows', 'finished')
  })
  for (const [name, route, selector] of [
    ['Review', `#/review/${ids[0]}`, '[aria-label=Files] ins'],
    ['Usage', '#/usage', 'tbody tr'],
    ['Settings, Disk', '#/settings/disk', 'main li'],
  ] as const) {
    await time(name, () => visit(route).then(() => shown(selector)))
  }

  const client = await Client.to(app.server!)
  const tools = await toolsOf(await client.session('mine', weft.project, 'full'))
  await time('search_history', () => tools.call('search_history', { query: 'words' }))
  await time('read_session', () => tools.call('read_session', { id: ids[0] }))
  await time('start_task, wait_for_tasks and take_task', async () => {
    const prompt = script({ write: 'child.txt', content: 'work' })
    const { id } = JSON.parse(await tools.call('start_task', { agent: 'mine', prompt }))
    await tools.call('wait_for_tasks')
    await tools.call('take_task', { id })
  })
  client.close()
  return times
}

const [small, large] = [await timeFeatures(1), await timeFeatures(10)]
for (const [name, ms] of small) {
  const [before, after] = [ms, large.get(name)!].map((each) => `${Math.round(each)} ms`.padStart(10))
  console.log(`${name.padEnd(48)}${before}${after}`)
}
