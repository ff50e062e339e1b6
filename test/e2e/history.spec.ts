import { spawnSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { answer, finish, prompt, turn } from '../integration/history/parts.ts'
import { sampleSession } from '../integration/history/sample.ts'
import { addSessions } from '../integration/history/store.ts'
import { shell, startMock } from '../support/mock-model.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { expect, test } from '../support/window.ts'

const DAY = 86_400_000

const longSession = Array.from({ length: 300 }, (_, n) =>
  turn(`Question ${n}`, n === 7 || n === 150 ? `The pelican number ${n} flew off.` : `Answer ${n}.`),
).flat()

test('sessions are listed by day, filtered, renamed, pinned and archived', async ({ app, weft, page }) => {
  // Far from midnight, and from a change of the clocks.
  const noon = new Date(2025, 5, 15, 12).getTime()
  await page.clock.setSystemTime(noon)
  await addSessions(
    weft.data,
    [sampleSession, { title: 'Fix login', updatedAt: noon }],
    [turn('tidy', 'ok'), { title: 'Tidy the docs', agent: 'claude', project: '/projects/docs', updatedAt: noon - DAY }],
    [turn('old', 'ok'), { title: 'Long ago' }],
  )
  await app.open()
  await app.button('History').click()
  const list = page.getByRole('group', { name: 'Past sessions' })
  const rows = list.locator('[data-stop]')
  const choose = async (filter: string, option: string) => {
    await page.getByRole('combobox', { name: filter }).click()
    await page.getByRole('option', { name: option }).click()
  }
  const act = async (title: string, action: string) => {
    await app.button(`Actions for ${title}`).click()
    await page.getByRole('menuitem', { name: action, exact: true }).click()
  }

  await expect(list.getByRole('heading')).toHaveText(['Today', 'Yesterday', /2023/])
  await app.expectAccessible()
  await choose('Date', 'Last 7 days')
  await expect(rows).toHaveText([/Fix login/, /Tidy the docs/])
  await choose('Project', 'docs')
  await expect(rows).toHaveText([/Tidy the docs/])
  await choose('Agent', 'Coder')
  await app.button('Clear the filters').click()

  await act('Long ago', 'Rename…')
  await page.getByRole('textbox', { name: 'Title' }).fill('Renamed')
  await app.button('Rename').click()
  await act('Renamed', 'Pin')
  await expect(list.getByRole('img', { name: 'Pinned' })).toBeVisible()
  await act('Tidy the docs', 'Archive')
  await expect(list.getByText('Archived')).toBeVisible()
  await page.getByRole('radiogroup', { name: 'Show' }).getByText('Archived').click()
  await expect(rows).toHaveText([/Tidy the docs/])
  await page.getByRole('searchbox').fill('redirect')
  await expect(page.getByText('Nothing matches')).toBeVisible()
})

test("deleting leaves no file with the session's text, in the audit log and the bundled agent's store neither", async ({
  app,
  weft,
  page,
}) => {
  const mock = await startMock({
    dir: weft.project,
    scripts: { secret: [shell('echo wombat-in-output'), { text: 'A wombat in the answer' }] },
  })
  weft.writeSettings({ models: { mock: mock.model }, defaultModel: 'mock' })
  Object.assign(weft.env, mock.env)
  await weft.run('--agent', 'coder', '--preset', 'full', 'LAB:secret with a wombat in the prompt')
  await mock.close()
  const filesWithText = () => spawnSync('grep', ['-rli', 'wombat', '.'], { cwd: weft.data, encoding: 'utf8' }).stdout
  expect(filesWithText()).toMatch(/^\.\/agents\//m)
  expect(filesWithText()).toContain('history.db')

  await app.open()
  await app.button('History').click()
  await page.getByRole('button', { name: /^Actions for LAB/ }).click()
  await page.getByRole('menuitem', { name: 'Delete…' }).click()
  await app.button('Delete').click()
  await expect(page.getByText('No sessions yet', { exact: true }).last()).toBeVisible()
  await expect.poll(filesWithText).toBe('')
})

test('a search hit, find and the outline each reach a place far up a long session', async ({ app, weft, page }) => {
  await addSessions(weft.data, [longSession, { title: 'Birds' }])
  await app.open()
  await app.button('History').click()
  await page.getByRole('searchbox').pressSequentially('pelic')
  await expect(page.getByRole('group', { name: 'Search results' }).locator('mark')).toHaveText(['pelic', 'pelic'])
  await app.expectAccessible()
  for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await page.keyboard.press(key)
  await expect(app.transcript.getByText('pelican number 7')).toBeInViewport()

  await page.keyboard.press('ControlOrMeta+f')
  await page.getByRole('textbox', { name: 'Find in this session' }).fill('LICAN')
  await expect(page.getByText('2 of 2')).toBeVisible()
  await expect(app.transcript.getByText('pelican number 150')).toBeInViewport()
  await page.keyboard.press('Enter')
  await expect(app.transcript.getByText('pelican number 7')).toBeInViewport()

  await app.button('Outline').click()
  await page.getByRole('button', { name: /^16 Question 15/ }).click()
  await expect(app.transcript.getByText('Answer 15.')).toBeInViewport()
  await app.expectAccessible()

  await app.button('History').click()
  await page.getByRole('searchbox').fill('"Answer 222"')
  await page.keyboard.press('Enter')
  await expect(app.transcript.getByText('Answer 222.')).toBeInViewport()
})

test('replay shows the transcript, the plan and the changed files of each moment', async ({ app, weft, page }) => {
  const [id] = await addSessions(weft.data, [sampleSession, { agent: 'no-such-agent' }])
  await app.open(id)
  await app.button('Replay').click()
  const slider = page.getByRole('slider', { name: 'Timeline' })
  const moment = page.getByRole('group', { name: 'At this moment' })
  await expect(moment).toContainText('coverage.txt')

  await slider.fill(String(sampleSession.findIndex((part) => 'delta' in part && part.delta === 'now keeps ') + 1))
  await expect(app.transcript).not.toContainText('Push it')
  await expect(app.transcript.getByText('The redirect now keeps', { exact: true })).toBeVisible()
  await expect(moment.getByRole('list', { name: 'Changed files' })).toHaveText('src/auth.ts')
  await expect(moment).toContainText('Run the tests')

  await slider.press('Home')
  await slider.press('ArrowRight')
  await expect(app.transcript).toContainText('The login redirect')
  await expect(moment.getByText('None at this point')).toHaveCount(2)

  await page.getByRole('combobox', { name: 'Speed' }).click()
  await page.getByRole('option', { name: '16x' }).click()
  await app.button('Play').click()
  await expect(slider).toHaveValue(String(sampleSession.length))
  await expect(app.transcript).toContainText('The agent exited')

  await app.button('Session actions').click()
  await page.getByRole('menuitem', { name: /summary/i }).click()
  const summary = page.getByRole('group', { name: 'Summary' })
  for (const fact of ['Turns2', '1.5K in · 80 out', 'coverage.txt', 'npm test'])
    await expect(summary).toContainText(fact)
  await app.expectAccessible()

  await slider.press('Escape')
  await expect(app.composer).toBeFocused()
})

test('find and the replay timeline follow a running turn, and keep the reader in place', async ({
  app,
  weft,
  page,
}) => {
  weft.writeSettings({ agents: { scripted: scriptedAgent() } })
  const { id } = await weft.run('--agent', 'scripted', 'Hello')
  const gate = (name: string) => join(weft.scratch, name)
  await app.open(id)
  await app.send(
    script(
      { say: 'heron{n} ' },
      { waitForFile: gate('second') },
      { say: 'heron{n} ' },
      { waitForFile: gate('third') },
      { say: 'egret{n}' },
      { waitForCancel: true },
    ),
  )
  await page.keyboard.press('ControlOrMeta+f')
  await page.getByRole('textbox', { name: 'Find in this session' }).fill('heron1')
  await expect(page.getByText('1 of 1')).toBeVisible()
  writeFileSync(gate('second'), '')
  await expect(page.getByText('1 of 2')).toBeVisible()

  await app.button('Replay').click()
  const slider = page.getByRole('slider', { name: 'Timeline' })
  const end = await slider.inputValue()
  writeFileSync(gate('third'), '')
  await expect(slider).not.toHaveValue(end)
  await expect(app.transcript).toContainText('egret1')
  await slider.fill(end)
  await expect(app.transcript).not.toContainText('egret1')
})

test('hostile Markdown stays text in an HTML export, and a JSON export imports back', async ({
  app,
  weft,
  page,
  context,
}) => {
  await app.open()
  const bait = `${new URL(app.server!.url).origin}/bait.png`
  const hostile = [
    '<script>document.title = "ran"</script>',
    `<img src="${bait}" onerror="document.title = 'ran'">`,
    `[link](javascript:alert(1)) ![remote](${bait}) [quote](${bait}"onclick="x)`,
    '```"><script>x</script>\ncode\n```',
  ].join('\n\n')
  await addSessions(weft.data, [[prompt(hostile), ...answer(hostile), finish], { title: '</title><b>Hostile' }])
  await app.button('History').click()
  const download = async (format: string) => {
    await app.button('Actions for </title><b>Hostile').click()
    const [file] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('menuitem', { name: `Export as ${format}` }).click(),
    ])
    await file.saveAs(join(weft.scratch, file.suggestedFilename()))
    return join(weft.scratch, file.suggestedFilename())
  }

  const html = pathToFileURL(await download('HTML')).href
  const viewer = await context.newPage()
  const requested: string[] = []
  viewer.on('request', (request) => requested.push(request.url()))
  await viewer.goto(html)
  await expect(viewer).toHaveTitle('</title><b>Hostile')
  await expect(viewer.getByText('<script>document.title = "ran"</script>')).toHaveCount(2)
  await expect(viewer.locator('script, img, b, [onclick], [href^="javascript"]')).toHaveCount(0)
  expect(requested).toEqual([html])

  const json = readFileSync(await download('JSON'))
  await app.button('Import').click()
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    page.getByRole('menuitem', { name: 'From a JSON export…' }).click(),
  ])
  const file = (name: string, buffer: Buffer) => ({ name, buffer, mimeType: 'application/json' })
  await chooser.setFiles([file('whole.json', json), file('half.json', json.subarray(0, 400))])
  await expect(page.getByRole('dialog', { name: '1 file was not imported' })).toContainText('half.json is cut short')
  await app.button('Done').click()
  await expect(app.button('Actions for </title><b>Hostile')).toHaveCount(2)
})
