import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Locator } from '@playwright/test'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { expect, test } from '../support/window.ts'

/** Presses a key until the target has the focus, which must then be drawn. */
async function reach(target: Locator, key = 'Tab') {
  for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
    expect(presses, `${key} never reached ${target.toString()}`).toBeLessThan(40)
    await target.page().keyboard.press(key)
  }
  await expect(target).toHaveCSS('outline-style', 'solid')
}

test.beforeEach(({ weft }) => weft.writeSettings({ agents: { mine: scriptedAgent({ store: weft.home }) } }))

test('the keyboard alone leads from a new session through approval and search to replay', async ({
  app,
  weft,
  page,
}) => {
  const { keyboard } = page
  await app.open()
  await reach(app.button('New session'))
  await keyboard.press('Enter')
  await expect(page.getByRole('textbox', { name: 'Prompt' })).toBeFocused()
  await expect(page.getByRole('radio', { name: 'mine' })).toBeChecked()
  await keyboard.press('Enter')

  await expect(app.composer).toBeFocused()
  await keyboard.insertText(`Make a file\n${script({ run: 'touch made.txt' }, { say: 'The quok{n}ka is made.' })}`)
  await keyboard.press('Enter')
  await reach(app.button('Allow'), 'Shift+Tab')
  // A card that has only just appeared takes no answer.
  await expect(async () => {
    await keyboard.press('Enter')
    await expect(app.button('Allow')).toBeHidden({ timeout: 500 })
  }).toPass()
  await expect(app.transcript).toContainText('The quok1ka is made.')
  expect(existsSync(join(weft.project, 'made.txt'))).toBe(true)
  await expect(app.composer).toBeFocused()
  await keyboard.press('Alt+w')
  await expect(page.getByRole('tab')).toHaveCount(0)

  await keyboard.press('Control+Shift+F')
  await expect(page.getByLabel('Search history')).toBeFocused()
  await keyboard.type('quok1ka')
  await expect(page.getByLabel('Search results').locator('mark')).toHaveText(['quok1ka'])
  await keyboard.press('Enter')
  await expect(app.transcript).toContainText('The quok1ka is made.')

  await keyboard.press('Control+k')
  await keyboard.type('replay')
  await keyboard.press('Enter')
  await expect(page.getByRole('slider', { name: 'Timeline' })).toBeFocused()
  await keyboard.press('End')
  await expect(app.transcript).toContainText('The quok1ka is made.')
  await keyboard.press('Home')
  await expect(page.getByRole('tabpanel')).not.toContainText('quok1ka')
  await keyboard.press('Escape')
  await expect(app.composer).toBeFocused()
})

test('the palette, the shortcuts and the general settings pass axe, and the palette opens sessions', async ({
  app,
  weft,
  page,
}) => {
  await weft.run('--agent', 'mine', 'Feed the quokka')
  await app.open()
  await app.button('Settings').click()
  await expect(page.getByRole('heading', { name: 'General' })).toBeVisible()
  await app.expectAccessible()

  await page.keyboard.press('Control+/')
  await expect(page.getByRole('dialog')).toContainText('Close tabAlt+W')
  await app.expectAccessible()
  await page.keyboard.press('Escape')

  await app.button('Search').click()
  await expect(page.getByRole('combobox')).toBeFocused()
  await app.expectAccessible()
  await page.keyboard.type('quokka')
  await page.keyboard.press('Enter')
  await expect(app.transcript).toContainText('You said: Feed the quokka')
  await expect(app.composer).toBeFocused()
})
