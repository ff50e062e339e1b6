import { join } from 'node:path'
import { Repository } from '../support/repository.ts'
import { scriptedAgent } from '../support/scripted-agent.ts'
import { expect, test } from '../support/window.ts'

test('work starts in one step with the choices last made, and the sidebar keeps the keyboard', async ({
  app,
  page,
  weft,
}) => {
  weft.writeSettings({ agents: { one: scriptedAgent(), two: scriptedAgent() } })
  const project = Repository.create(weft.project, { 'a.txt': 'a\n' })
  const dialog = page.getByRole('dialog', { name: 'New session' })
  const row = (name: string) => page.getByRole('navigation', { name: 'Sidebar' }).getByRole('link', { name })
  await app.open()

  await test.step('a click outside does not discard a filled dialog', async () => {
    await app.button('New session').click()
    await dialog.getByLabel('Prompt').fill('Mend the roof')
    await page.mouse.click(5, 400)
    await dialog.getByRole('radio', { name: 'two' }).check()
    await dialog.getByRole('checkbox', { name: 'In its own worktree' }).check()
    await app.button('Start').click()
    await expect(app.transcript).toContainText('You said: Mend the roof')
  })

  await test.step('after a reload, a prompt and Enter are enough', async () => {
    await page.reload()
    await app.button('New session').click()
    await expect(dialog.getByLabel('Prompt')).toBeFocused()
    await expect(dialog.getByRole('radio', { name: 'two' })).toBeChecked()
    await page.keyboard.type('Paint the fence\n')
    await expect(app.transcript).toContainText('You said: Paint the fence')
    await expect(page.getByRole('tab', { name: 'Paint the fence, two' })).toBeVisible()
    expect(project.git('branch', '--list')).toContain('paint-the-fence')
  })

  await test.step('the focus returns from a menu and its dialog, and F2 renames the focused row', async () => {
    await row('Mend the roof').focus()
    await page.keyboard.press('Shift+F10')
    await expect(page.getByRole('menu')).toBeFocused()
    await page.keyboard.press('Escape')
    await expect(row('Mend the roof')).toBeFocused()
    await row('Mend the roof').click({ button: 'right' })
    await page.getByRole('menuitem', { name: 'Rename…' }).click()
    await expect(page.getByLabel('Title')).toBeFocused()
    await page.keyboard.press('Escape')
    await expect(row('Mend the roof')).toBeFocused()
    await page.keyboard.press('F2')
    await expect(page.getByLabel('Title')).toHaveValue('Mend the roof')
    await page.getByLabel('Title').fill('Roof')
    await page.keyboard.press('Enter')
    await expect(row('Roof')).toBeFocused()
  })

  await test.step('the overview asks about a new project once', async () => {
    const other = Repository.create(join(weft.scratch, 'other'), { 'a.txt': 'a\n' })
    await page.getByRole('button', { name: 'Tasks' }).click()
    await expect(page.getByRole('textbox', { name: 'New task' })).toBeFocused()
    await page.keyboard.type('Sweep the yard')
    await page.getByRole('combobox', { name: 'Project' }).click()
    await page.getByRole('option', { name: 'Another folder…' }).click()
    await dialog.getByLabel('Folder', { exact: true }).fill(other.root)
    await dialog.getByLabel('Set-up command').fill('true')
    await app.button('Start').click()
    await expect(dialog).toBeHidden()
    await expect(page.getByRole('textbox', { name: 'New task' })).toBeEmpty()
    await page.getByRole('textbox', { name: 'New task' }).fill('Rake the leaves')
    await page.keyboard.press('Enter')
    await expect(page.getByRole('row', { name: /Rake the leaves.*other/ })).toBeVisible()
    await row('Paint the fence').click()
  })

  await test.step("the browser's Back and Forward move within Weft", async () => {
    await app.button('History').click()
    await app.button('Settings').click()
    await page.goBack()
    await expect(page.getByRole('heading', { name: 'History' })).toBeVisible()
    await page.goBack()
    await expect(app.transcript).toContainText('You said: Paint the fence')
    await page.goForward()
    await expect(page.getByRole('heading', { name: 'History' })).toBeVisible()
  })
})
