import { join } from 'node:path'
import { answer, finish, prompt, turn } from '../integration/history/parts.ts'
import { addSessions } from '../integration/history/store.ts'
import { times } from '../support/load-agent/writer.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { expect, test } from '../support/window.ts'

test('History finds titles by words in any order, shows more of them, and keeps its place', async ({
  app,
  weft,
  page,
}) => {
  await addSessions(
    weft.data,
    ...times(150, (at) => [[], { title: `Mend login ${at}.`, updatedAt: 1e12 - at }] as const),
  )
  await app.open()
  await app.button('History').click()
  const list = page.getByRole('group', { name: 'Past sessions' })
  const far = list.getByText('Mend login 100.')
  await expect(async () => {
    await list.evaluate((element) => element.scrollBy(0, 300))
    await expect(far).toBeInViewport({ timeout: 50, ratio: 1 })
  }).toPass({ intervals: [0] })
  await far.click()
  await expect(app.composer).toBeVisible()
  await app.button('History').click()
  await expect(far).toBeInViewport()

  await page.getByRole('searchbox').fill('login mend')
  const titles = page.getByRole('group', { name: 'Search results' }).getByText(/^Mend login/)
  await expect(titles).toHaveCount(5)
  await app.button('Show more titles').click()
  await expect(titles.nth(9)).toBeVisible()
})

test('a deleted session leaves the open results, the stored tabs and the notices of other sessions', async ({
  app,
  weft,
  page,
}) => {
  const [id] = await addSessions(weft.data, [turn('A numbat', 'Yes'), { title: 'Wombat plans', updatedAt: Date.now() }])
  const notice = { kind: 'notice', severity: 'warning', title: 'Also changed a.ts', sessionId: id } as const
  const [other] = await addSessions(weft.data, [[prompt('Go'), { type: 'update', update: notice }, finish]])
  await app.open(other)
  await app.button('Open “Wombat plans”').click()
  await expect(page.getByRole('tab')).toHaveCount(2)
  await expect.poll(() => weft.filesHolding(`"views":["${other}","${id}"]`)).not.toEqual([])

  await app.button('History').click()
  await page.getByRole('searchbox').fill('numbat')
  await expect(page.getByRole('group', { name: 'Search results' })).toContainText('Wombat plans')
  await page.getByRole('navigation').getByText('Wombat plans').click({ button: 'right' })
  await page.getByRole('menuitem', { name: 'Delete…' }).click()
  await app.button('Delete').click()
  await expect(page.getByText('Nothing matches')).toBeVisible()
  await expect.poll(() => weft.filesHolding('wombat')).toEqual([])
  await app.button('Back').click()
  await expect(app.transcript).toContainText('Also changed a.ts')
  await expect(page.getByText('Wombat')).toHaveCount(0)
})

test('a session from another computer goes on in a folder and with an agent that the user picks', async ({
  app,
  weft,
  page,
}) => {
  weft.writeSettings({ agents: { scripted: scriptedAgent() } })
  const cwd = join(weft.scratch, 'elsewhere')
  const [id] = await addSessions(weft.data, [
    turn('Remember the tapir', 'I will'),
    { agent: 'gone', cwd, project: cwd },
  ])
  await app.open(id)
  await expect(page.getByText(/needs the folder .*elsewhere and the agent “gone”/)).toBeVisible()
  await app.button('Fork from here').click()
  await expect(page.getByRole('dialog').getByRole('textbox', { name: 'Folder' })).toBeFocused()
  await page.keyboard.press('Escape')
  await app.button('Choose a folder…').click()
  await page.getByRole('combobox', { name: 'Agent' }).click()
  await page.getByRole('option', { name: 'scripted' }).click()
  await page.getByRole('textbox', { name: 'Folder' }).fill(join(weft.scratch, 'nowhere'))
  await app.button('Continue').click()
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('nowhere')
  await app.expectAccessible()
  await page.getByRole('textbox', { name: 'Folder' }).fill(weft.project)
  await page.keyboard.press('Enter')
  await expect(app.button('Choose a folder…')).toBeHidden()
  await app.send(script({ say: 'Here{n} now' }))
  await expect(app.transcript).toContainText('Here1 now')
  await app.button('Earlier conversation given to the agent').click()
  await expect(app.transcript.getByText('Remember the tapir')).toHaveCount(2)
})

test('the focus and the place follow the reader through the palette, the outline and a replay', async ({
  app,
  weft,
  page,
}) => {
  const plan = { kind: 'plan', id: 'plan', markdown: 'First **read** it' } as const
  const turns = times(30, (at) => [prompt(`Question ${at}`), ...answer('Words.\n\n'.repeat(8)), finish]).flat()
  const [id] = await addSessions(weft.data, [[...turns, { type: 'update', update: plan }], { cwd: weft.project }])
  await app.open(id)
  await app.button('Outline').click()
  const current = page.locator('button[aria-current=true]', { hasText: 'Question' })
  await expect(current).toContainText('Question 29')
  await app.transcript.press('Home')
  await expect(current).toContainText('Question 0')

  await app.composer.click()
  for (const keys of [['Escape'], [...'rename'.split(''), 'Enter', 'Escape']]) {
    await page.keyboard.press('ControlOrMeta+K')
    for (const key of keys) {
      await expect(page.getByRole('dialog').locator('input:focus')).toBeVisible()
      await page.keyboard.press(key)
    }
    await expect(app.composer).toBeFocused()
    await page.keyboard.type('x')
  }
  await expect(app.composer).toHaveValue('xx')

  await app.button('Replay').click()
  await expect(page.getByRole('group', { name: 'At this moment' })).toContainText('First read it')
  await page.locator('[data-tooltip="Prompt: Question 3"]').click()
  await expect(page.getByRole('slider', { name: 'Timeline' })).toBeFocused()
})

test('a file that is not UTF-8 says so on its chip, and an agent needs a name of its own', async ({
  app,
  weft,
  page,
}) => {
  const [id] = await addSessions(weft.data, [[], { cwd: weft.project }])
  await app.open(id)
  const buffer = Buffer.from('name\nJosé\n', 'latin1')
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'people.csv', mimeType: 'application/vnd.ms-excel', buffer })
  await expect(page.getByRole('list', { name: 'Attachments' }).getByRole('img', { name: /not UTF-8/ })).toBeVisible()

  await page.goto(`${app.server!.url}#/settings/agents`)
  await app.button('Add agent').click()
  await page.getByRole('textbox', { name: 'Command' }).fill('true')
  for (const [name, error] of [
    ['  ', 'Give the agent a name'],
    ['coder', 'already an agent named Coder'],
  ]) {
    await page.getByRole('textbox', { name: 'Name' }).fill(name)
    await page.keyboard.press('Enter')
    await expect(page.getByRole('dialog')).toContainText(error)
  }
})
