import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Repository } from '../support/repository.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { expect, test } from '../support/window.ts'

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='

test('Go to file opens code at a line, Markdown and images, and the viewer follows changes', async ({
  app,
  page,
  weft,
}) => {
  const code = Array.from({ length: 900 }, (_, index) => `export const value${index + 1} = ${index}\n`).join('')
  Repository.create(weft.project, {
    'src/values.ts': code,
    'README.md': '# Shop\n\n<script>alert(1)</script>',
    'a.bin': 'a\0b',
  })
  writeFileSync(join(weft.project, 'logo.png'), Buffer.from(PIXEL, 'base64'))
  writeFileSync(join(weft.home, 'subl'), '#!/bin/sh\necho "$@" > ~/opened.txt', { mode: 0o755 })
  weft.writeSettings({ agents: { mine: scriptedAgent() }, editor: '~/subl' })
  await app.open((await weft.run('--agent', 'mine', 'hello')).id)
  await expect(app.composer).toBeFocused()
  const viewer = page.getByRole('group', { name: /^File / })

  async function goTo(typed: string, name: string) {
    await page.keyboard.press('Control+p')
    await page.getByRole('combobox', { name: /^File name/ }).fill(typed)
    await expect(page.getByRole('option').first()).toContainText(name)
    await page.keyboard.press('Enter')
    await expect(viewer).toBeFocused()
  }

  await goTo('valts:612', 'values.ts')
  const marked = viewer.locator('[aria-current]')
  await expect(marked).toHaveText('export const value612 = 611')
  await expect(marked).toBeInViewport()
  await expect(marked.getByText('export')).not.toHaveCSS(
    'color',
    await marked.evaluate((row) => getComputedStyle(row).color),
  )
  await app.expectAccessible()
  weft.writeFiles({ 'src/values.ts': code.replace('= 611', '= "changed"') })
  await expect(marked).toContainText('"changed"')
  await page.reload()
  await expect(marked).toBeInViewport()
  await viewer.press('e')

  await goTo('readme', 'README.md')
  await expect(viewer.getByRole('heading', { name: 'Shop' })).toBeVisible()
  await page.getByRole('radio', { name: 'Source' }).check()
  await expect(viewer).toContainText('# Shop')
  await goTo('logo', 'logo.png')
  await expect(viewer.getByRole('img')).toHaveJSProperty('naturalWidth', 1)
  await goTo('a.bin', 'a.bin')
  await expect(viewer).toHaveText('This file is not UTF-8 text.')
  await expect.poll(() => existsSync(join(weft.home, 'opened.txt'))).toBe(true)
  await goTo('~/opened.txt', 'opened.txt')
  await expect(viewer).toContainText(`${weft.project}/src/values.ts:612`)

  await page.keyboard.press('Escape')
  await expect(app.composer).toBeFocused()
  await app.send('Look at `src/values.ts:40`')
  await app.transcript.getByRole('link', { name: 'src/values.ts:40' }).last().click()
  await expect(marked).toHaveText('export const value40 = 39')
})

test('a line that an agent wrote opens its transcript at the edit, with the reasoning', async ({ app, page, weft }) => {
  Repository.create(weft.project, { 'limits.ts': 'export const rows = 10\n' })
  weft.writeSettings({ agents: { mine: scriptedAgent() }, policy: { preset: 'full' } })
  const content = 'export const rows = 10\nexport const retries = 3\n'
  const filler = { say: 'Text.\n\n', times: 60 }
  const steps = script(filler, { think: 'Three tries ride out a restart.' }, { write: 'limits.ts', content }, filler)
  await weft.run('--agent', 'mine', `Retry uploads\n${steps}`)
  await app.open((await weft.run('--agent', 'mine', 'hello')).id)
  await expect(app.composer).toBeFocused()
  await page.keyboard.press('Control+p')
  await page.getByRole('option', { name: 'limits.ts' }).click()

  const authors = page.getByRole('button', { name: /^Line \d+ by/ })
  await expect(authors).toHaveAccessibleName(/^Line 2 by mine: Retry uploads/)
  await app.expectAccessible()
  await authors.press('Enter')
  await expect(app.transcript.locator('[aria-current]')).toContainText('retries = 3')
  await expect(app.transcript.getByText('Three tries ride out a restart.', { exact: true })).toBeInViewport()

  await page.getByRole('tab', { name: /^limits/ }).press('Delete')
  await expect(authors).toBeHidden()
  await app.button('Changes').click()
  await expect(
    page.getByRole('group', { name: 'Changes', exact: true }).getByRole('button', { name: /^Line 2 by mine/ }),
  ).toBeVisible()
})
