import type { Locator } from '@playwright/test'
import type { Part } from '../../common/transcript/index.ts'
import { answer, command, finish, prompt, turn } from '../integration/history/parts.ts'
import { everyEnding, everyItem } from '../support/every-item.ts'
import { createWriter, fence, times } from '../support/load-agent/writer.ts'
import { test } from '../support/recording.ts'
import { type App, expect } from '../support/window.ts'

test.use({ permissions: ['clipboard-read', 'clipboard-write'] })

const say = (delta: string): Part => ({ type: 'text-delta', id: 'answer', delta })
const clipboard = ({ page }: App) => page.evaluate(() => navigator.clipboard.readText())
const frames = ({ page }: App) =>
  page.evaluate(async () => {
    for (let left = 6; left > 0; left--) await new Promise(requestAnimationFrame)
  })
const distanceFromTop = async (app: App, target: Locator) =>
  (await target.boundingBox())!.y - (await app.transcript.boundingBox())!.y

async function unfoldAll({ transcript }: App) {
  const folded = transcript.getByRole('button', { expanded: false })
  while ((await folded.count()) > 0) await folded.first().click()
}

test('shows every kind of item, folded until it is opened', async ({ app, weft, record, page }) => {
  await page.setViewportSize({ width: 1200, height: 3000 })
  const session = await record([])
  await session.add(everyItem(weft.project), 1000)
  await app.open(session.id)
  const log = app.transcript

  await expect(log.getByRole('heading', { level: 2 })).toHaveText(['You: Fix the login redirect'])
  await expect(log.getByRole('button', { expanded: false })).toHaveText([
    'Earlier conversation given to the agent',
    'Thought for 3 s',
    'Read src/auth.ts',
    'Edit src/auth.ts',
    'npm test -- --grep "login"',
    'git push',
    'create_issue',
    'Context compacted',
    'Sub-agent: Explorer',
    'Unknown part: hologram',
    '1 file changed',
  ])
  for (const text of [
    '+2−1',
    'not ok 2 logs out',
    'Exit 3',
    'Denied by policy',
    'Ran against a rule',
    '1 of 3 done',
    'Rate limit near',
    'standard & the wiki',
    '12.3K tokens in',
  ]) {
    await expect(log).toContainText(text)
  }
  await expect(log.getByRole('cell')).toHaveText(['/a?b', '404', '200'])
  await expect(log.getByRole('checkbox', { checked: true })).toHaveCount(1)
  await expect(log.locator('pre').getByText('const', { exact: true })).toHaveCSS('color', 'rgb(130, 50, 180)')

  const inside = [
    'cookies',
    'Perhaps the query is dropped.',
    'src/auth.ts:12',
    'Allowed by you',
    'ok 1 logs in',
    'Exit status 3',
    'The rule git push * denies it',
    'needs-triage',
    'We were mending',
    'Found two callers.',
    'seventeen',
  ]
  for (const text of inside) await expect(log).not.toContainText(text)
  await unfoldAll(app)
  for (const text of inside) await expect(log).toContainText(text)
  await expect(log.locator('del').filter({ hasNotText: 'wiki' })).toHaveText([
    '  const target = url.pathname',
    'retry(1)',
  ])
  await expect(log.getByText('not ok', { exact: true })).toHaveCSS('color', 'rgb(185, 38, 44)')
  await expect
    .poll(() =>
      log.locator('img').evaluateAll((images: HTMLImageElement[]) => images.map((image) => image.naturalWidth)),
    )
    .toEqual([320, 320, 320])
  await app.expectAccessible()

  await app.button('Copy output').last().click()
  await expect.poll(() => clipboard(app)).toBe('ok 1 logs in\nnot ok 2 logs out\n')
  await app.button('Copy code').last().click()
  await expect.poll(() => clipboard(app)).toBe('const target: string = url.pathname + "?" // joined')
  await app.button('Copy answer').click()
  await expect.poll(() => clipboard(app)).toMatch(/^## What was wrong[^]*```$/)
  await app.button('notes.md').click()
  await expect(page.getByRole('dialog')).toContainText('# Notes of mine')
})

test('says why a turn ended early, and leads to the screen that fixes a failure', async ({ app, record, page }) => {
  await app.open((await record(everyEnding)).id)
  await expect(app.transcript).toContainText(
    /Cancelled.*Interrupted.*Stopped by a rule.*Automatic follow-up.*token limit.*status 7.*out of cheese/,
  )
  await app.button('Open agent settings').click()
  await expect(page).toHaveURL(/#\/settings\/agents/)
})

test('keeps HTML and unsafe links as text, and fetches nothing', async ({ app, record, page }) => {
  const markup = [
    '<script>document.title = "ran"</script>',
    '<img src="/raw.png" onerror="document.title = 1">',
    '<a href="/raw">raw</a>',
  ]
  const links =
    '[script](javascript:alert(1)) [coded](&#106;avascript:alert(1)) [file](file:///etc/hosts) [app](#/settings) <javascript:alert(2)>'
  const session = await record([prompt(markup.join('\n'))])
  await app.open(session.id)
  const requested: string[] = []
  page.on('request', (request) => requested.push(request.url()))
  const picture = `${new URL(page.url()).origin}/remote.png`
  await session.add([
    ...answer(`${markup.join('\n\n')}\n\n${links} ![picture](${picture}) [mail](mailto:a@example.com) End.`),
    finish,
  ])

  await expect(app.transcript).toContainText('End.')
  for (const text of markup) await expect(app.transcript.getByText(text)).toHaveCount(2)
  await expect(app.transcript.locator('script, img')).toHaveCount(0)
  const anchors = await app.transcript
    .locator('a')
    .evaluateAll((all: HTMLAnchorElement[]) => all.map(({ href, target, rel }) => [href, target, rel]))
  expect(anchors).toEqual([picture, 'mailto:a@example.com'].map((href) => [href, '_blank', 'noopener noreferrer']))
  expect(requested.filter((url) => url.endsWith('.png'))).toEqual([])
})

test('keeps the place through streaming, a resize, a tab switch and a restart', async ({ app, record, page }) => {
  const writer = createWriter(1)
  const paragraphs = times(300, (at) => `Paragraph ${at}: ${times(6, writer.sentence).join(' ')}\n\n`)
  const other = await record(turn('Elsewhere', 'Nothing here'), 'Other')
  const session = await record(
    [
      ...times(40, (at) => turn(`Question ${at}`, writer.markdown(600))).flat(),
      prompt('Go on'),
      ...paragraphs.map(say),
    ],
    'Long',
  )
  await app.open(other.id)
  await expect(app.transcript).toContainText('Nothing here')
  await app.open(session.id)
  await expect(app.transcript.getByText('Paragraph 299:')).toBeInViewport()

  await app.transcript.hover()
  await page.mouse.wheel(0, -6000)
  await expect(app.button('Jump to latest')).toBeVisible()
  await frames(app)
  await frames(app)
  const number = await app.transcript.evaluate((log) => {
    const edge = log.getBoundingClientRect().top
    const first = [...log.querySelectorAll('p')].find((paragraph) => paragraph.getBoundingClientRect().top > edge)!
    log.scrollTop += first.getBoundingClientRect().top - edge + 5
    return /\d+/.exec(first.textContent)![0]
  })
  await frames(app)
  const reading = app.transcript.locator('p', { hasText: `Paragraph ${number}:` })
  const expectPlaceKept = async () => {
    await frames(app)
    await expect.poll(async () => Math.abs((await distanceFromTop(app, reading)) + 5)).toBeLessThan(3)
  }

  await session.add([...paragraphs.slice(0, 20).map(() => say(`${writer.sentence()}\n\n`)), say('Streamed.')])
  await expect(app.transcript).toContainText('Streamed.')
  await expectPlaceKept()
  await page.setViewportSize({ width: 760, height: 600 })
  await expectPlaceKept()
  await page.getByRole('tab', { name: 'Other' }).click()
  await expect(app.transcript).toContainText('Nothing here')
  await session.add([say(' Unseen.'), finish])
  await page.getByRole('tab', { name: 'Long' }).click()
  await expectPlaceKept()
  await app.quit()
  await app.open(session.id)
  await expectPlaceKept()

  await app.button('Jump to latest').click()
  await expect(app.transcript.getByText('Streamed. Unseen.')).toBeInViewport()
  await session.add(turn('More', `${writer.markdown(3000)}\n\nFollowed.`))
  await expect(app.transcript.getByText('Followed.')).toBeInViewport()
})

test('pages a turn of 14,000 updates, and shows its end when that comes with the last chunk', async ({
  app,
  record,
  page,
}) => {
  const session = await record([prompt('Work hard')])
  await app.open(session.id)
  await expect(app.transcript).toContainText('Work hard')
  await session.add(times(4000, (at) => command(`call-${at}`, `step ${at}`, 'fine')).flat())
  await session.add([...answer(...times(2000, (at) => `Line ${at}.\n\n`), 'The **end'), finish])

  await expect(app.transcript.getByText('The **end')).toBeInViewport()
  expect((await app.transcript.textContent())!.match(/Line \d+\./g)).toEqual(times(2000, (at) => `Line ${at}.`))
  await expect(page.getByText('The answer is complete.')).toBeAttached()

  const steps = app.transcript.getByRole('button', { name: /^step/ })
  async function expectUnbrokenRun() {
    await expect(app.transcript.locator('[data-loading]')).toHaveCount(0)
    const numbers = (await steps.allTextContents()).map((label) => Number(label.slice(5)))
    expect(numbers).toEqual(times(numbers.length, (at) => numbers[0]! + at))
    expect(numbers.length).toBeGreaterThan(15)
    expect(numbers.length).toBeLessThan(250)
  }
  await app.transcript.press('Home')
  await expect(app.transcript.getByText('Work hard')).toBeInViewport()
  await app.button('Ran 4,000 commands').click()
  await expect(app.button('step 10')).toBeInViewport()
  await expectUnbrokenRun()

  await app.transcript.evaluate((log) => void (log.scrollTop = log.scrollHeight / 2))
  await expect(steps.first()).toHaveText(/step [12]\d{3}/)
  await frames(app)
  await expectUnbrokenRun()

  // Rows of another height than the guess come in above, and must not push what is being read.
  for (let round = 0; round < 8; round++) {
    const label = await app.transcript.evaluate((log) => {
      const { x, y } = log.getBoundingClientRect()
      return document
        .elementFromPoint(x + log.clientWidth / 2, y + 50)!
        .closest('[data-item]')!
        .querySelector('button')!.textContent
    })
    const before = await distanceFromTop(app, app.button(label))
    await app.transcript.evaluate((log) => void (log.scrollTop -= 500))
    await frames(app)
    await expectUnbrokenRun()
    expect(await distanceFromTop(app, app.button(label))).toBeCloseTo(before + 500, -1)
  }
  await app.transcript.press('End')
  await expect(app.transcript.getByText('The **end')).toBeInViewport()
})

test('keeps a selection while the text under it streams and is coloured', async ({ app, record, page }) => {
  const session = await record([prompt('Talk'), say('Finished block.\n\nSome chosen words and')])
  await app.open(session.id)
  const selected = () => page.evaluate(() => getSelection()!.toString())
  const select = async (words: string) => {
    await expect(app.transcript).toContainText(words)
    await app.transcript.evaluate((log, wanted) => {
      const walker = document.createTreeWalker(log, NodeFilter.SHOW_TEXT)
      while (!walker.nextNode()!.nodeValue!.includes(wanted));
      const at = walker.currentNode.nodeValue!.indexOf(wanted)
      getSelection()!.setBaseAndExtent(walker.currentNode, at, walker.currentNode, at + wanted.length)
    }, words)
    await frames(app)
  }

  await select('chosen words')
  const finished = await app.transcript.getByText('Finished block.').elementHandle()
  await session.add([say(' **more** of them.\n\n```py\nx = 1 # picked')])
  await expect(app.transcript).toContainText('picked')
  expect(await selected()).toBe('chosen words')

  await select('picked')
  await session.add([say(' remark\nreturn x\n```\n\nDone.'), finish])
  await expect(app.transcript.getByText('return', { exact: true })).toBeVisible()
  expect(await selected()).toBe('picked')
  expect(await finished.evaluate((node) => node.isConnected)).toBe(true)
})

test('copies all of a long code block, and reaches any part of a long output', async ({ app, record, page }) => {
  const code = times(3000, (at) => (at % 9 ? `  step(${at})` : ''))
    .join('\n')
    .trim()
  const output = times(40_000, (at) => `output line ${at}\n`).join('')
  const session = await record([
    prompt('Go'),
    ...answer(fence('', code)),
    ...command('make', 'make all', output),
    finish,
  ])
  await app.open(session.id)

  await expect(app.transcript).toContainText('step(2999)')
  await app.transcript.locator('pre').evaluate((pre) => getSelection()!.selectAllChildren(pre))
  await app.transcript.focus()
  await page.keyboard.press('ControlOrMeta+C')
  await expect.poll(async () => (await clipboard(app)).trim()).toBe(code)

  await app.button('make all').click()
  await expect(app.transcript).toContainText('output line 39999')
  await expect(app.transcript).not.toContainText('output line 0')
  await app.button('Start of the output').click()
  await expect(app.transcript).toContainText('output line 0')
  await app.button('Copy output').click()
  await expect.poll(async () => (await clipboard(app)) === output).toBe(true)
})

test('walks turn by turn, and goes to found text wherever it is folded or far away', async ({ app, record, page }) => {
  const writer = createWriter(2)
  const output = `a Néedle in the output\n${'more output\n'.repeat(20_000)}`
  const session = await record([
    prompt('First'),
    ...answer(`${writer.markdown(30_000)}\n\nA **needle** in the answer.\n\n${writer.markdown(30_000)}`),
    prompt('Second'),
    ...command('make', 'make all', output),
    ...times(250, (at) => command(`call-${at}`, `step ${at}`)).flat(),
    ...turn('Third', 'Done.'),
  ])
  await app.open(session.id)
  await expect(app.transcript).toContainText('Done.')
  const heading = (text: string) => app.transcript.locator('h2', { hasText: text })

  await app.button('Earlier turns').dispatchEvent('click')
  await expect(heading('Second')).toBeFocused()
  await page.keyboard.press('Alt+ArrowUp')
  await expect(heading('First')).toBeFocused()
  await page.keyboard.press('Alt+ArrowDown')
  await expect(heading('Second')).toBeFocused()
  await expect(heading('Second')).toBeInViewport()

  /** The line of the current match, if it can be seen. */
  const marked = () =>
    page.evaluate(() => {
      const [range] = (CSS.highlights.get('transcript-current') ?? []) as Iterable<Range>
      const { x, y } = range?.getBoundingClientRect() ?? { x: 0, y: 0 }
      const holder = range?.startContainer.parentElement
      return holder?.contains(document.elementFromPoint(x + 2, y + 4)) ? `${holder.tagName} ${range?.toString()}` : ''
    })
  await page.keyboard.press('ControlOrMeta+F')
  await page.getByRole('group', { name: 'Find' }).locator('input').fill('needle')
  await expect.poll(marked).not.toBe('')
  const first = await marked()
  await page.keyboard.press('Enter')
  await expect.poll(async () => [first, await marked()].sort()).toEqual(['DIV Néedle', 'STRONG needle'])
})
