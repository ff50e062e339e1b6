import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Mock, startMock } from '../support/mock-model.ts'
import { type App, expect, test } from '../support/window.ts'

const KEY = 'dummy-pasted-0123456789'

let mock: Mock
test.beforeEach(async ({ weft }) => void (mock = await startMock({ dir: weft.project })))
test.afterEach(() => mock.close())

async function openModels(app: App) {
  await app.open()
  await app.page.goto(`${app.server!.url}#/settings/models`)
}

test('with no model, the coder leads to the Models page, where a key is tested, stored and used', async ({
  app,
  page,
  weft,
}) => {
  const { stdout, stderr } = await weft.cli(['run', '--agent', 'coder', '--json', 'LAB:hello'])
  expect(stderr).toContain('Settings → Models')
  const { id } = JSON.parse(stdout.split('\n')[0]!)
  await app.open(id)
  await app.transcript.getByRole('button', { name: /model/i }).click()
  await expect(page.getByText('No model yet')).toBeVisible()

  await page.getByRole('button', { name: 'Other server' }).click()
  const dialog = page.getByRole('dialog')
  await dialog.getByLabel('Address').fill(`${mock.url}/v1`)
  await dialog.getByLabel('Model', { exact: true }).fill('mock')
  await dialog.getByLabel('API key').fill('wrong-0123456789')
  await app.button('Test').click()
  await expect(dialog.getByRole('alert')).toContainText('refused the API key')
  await app.expectAccessible()
  await dialog.getByLabel('API key').fill(KEY)
  await app.button('Test').click()
  await expect(dialog.getByText('It works.')).toBeVisible()
  await app.button('Save').click()
  await expect(page.getByText('Key stored until Weft quits')).toBeVisible()
  await expect(page.getByRole('button', { name: 'Start a session' })).toBeVisible()
  await app.expectAccessible()

  await app.button('Actions for custom').click()
  await page.getByRole('menuitem', { name: 'Edit' }).click()
  const warning = dialog.getByText('deletes the stored key')
  await dialog.getByLabel('Address').fill(mock.url.replace('127.0.0.1', 'localhost'))
  await expect(warning).toBeVisible()
  await expect(dialog.getByLabel('API key')).not.toHaveAttribute('placeholder', /Stored/)
  await dialog.getByLabel('Address').fill(`${mock.url}/other/v1`)
  await expect(warning).toBeHidden()
  await app.button('Cancel').click()

  await page.getByRole('button', { name: 'Anthropic' }).click()
  await expect(dialog.locator('datalist option[value="claude-sonnet-4-6"]')).toHaveCount(1)
  await app.button('Cancel').click()

  await app.open(id)
  await app.send('LAB:hello')
  await expect(app.transcript).toContainText('Hello from the mock.')
  expect(weft.filesHolding(KEY)).toEqual([])
})

test('models from the environment and from settings are tested, edited, made default and removed', async ({
  app,
  page,
  weft,
}) => {
  Object.assign(weft.env, { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: mock.url })
  weft.writeSettings(
    `{ "models": { "local": {\n// my note\n"provider": "openai-compatible", "model": "old", "baseUrl": "${mock.url}/v1" } } }`,
  )
  const settings = () => readFileSync(join(weft.data, 'settings.json'), 'utf8')
  const choose = async (name: string, item: string) => {
    await app.button(`Actions for ${name}`).click()
    await page.getByRole('menuitem', { name: item }).click()
  }
  await openModels(app)

  await expect(page.getByText('Key from ANTHROPIC_API_KEY')).toBeVisible()
  await app.button('Test anthropic').click()
  await expect(page.getByText('It works.')).toBeVisible()

  await choose('local', 'Edit')
  await page.getByLabel('Model', { exact: true }).fill('new')
  await page.keyboard.press('Enter')
  await expect.poll(settings).toMatch(/my note[^]*"new"/)

  await choose('anthropic', 'Make default')
  await expect.poll(settings).toContain('"defaultModel": "anthropic"')
  await choose('local', 'Remove')
  await app.button('Remove').click()
  await expect(app.button('Actions for local')).toBeHidden()
  expect(settings()).not.toContain('local')
})

test('a server on this machine offers its models, and typing replaces the offer', async ({ app, page }) => {
  await openModels(app)
  await page.getByRole('button', { name: 'Other server' }).click()
  const model = page.getByLabel('Model', { exact: true })
  await page.getByLabel('Address').fill(`${mock.url}/v1`)
  await model.selectText()
  await expect(model).toHaveValue('mock')
  await page.keyboard.type('other')
  await expect(model).toHaveValue('other')
})

test("deleting a session removes the bundled agent's own copy of it", async ({ app, page, weft }) => {
  weft.writeSettings({ models: { mock: mock.model } })
  Object.assign(weft.env, mock.env)
  const store = join(weft.data, 'agents', 'coder')
  await app.open((await weft.run('--agent', 'coder', 'LAB:hello')).id)
  await app.send('LAB:hello once more')
  await expect(app.transcript.getByText('Hello from the mock.')).toHaveCount(2)
  const [conversation] = readdirSync(store)
  await expect.poll(() => readFileSync(join(store, conversation!, 'transcript.jsonl'), 'utf8')).toContain('once more')

  await page.getByRole('navigation').getByText('LAB:hello').click({ button: 'right' })
  await page.getByRole('menuitem', { name: 'Delete' }).click()
  await app.button('Delete').click()

  await expect.poll(() => readdirSync(store)).toEqual([])
  await app.server!.stop()
  expect(readdirSync(store)).toEqual([])
})
