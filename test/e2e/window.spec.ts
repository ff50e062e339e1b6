import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { type App, expect, test } from '../support/window.ts'

const tab = (app: App, name: string | RegExp) => app.page.getByRole('tab', { name })

/** The titles of the tabs in each pane, from left to right. */
const layout = (app: App) =>
  app.page
    .getByRole('tablist')
    .evaluateAll((lists) =>
      lists
        .sort((a, b) => a.getBoundingClientRect().left - b.getBoundingClientRect().left)
        .map((list) => [...list.querySelectorAll('[role=tab]')].map((each) => each.ariaLabel!.split(/\W/)[0])),
    )

async function startSession(app: App, prompt: string) {
  await app.button('New session').click()
  await app.button('Start').click()
  await expect(tab(app, 'Untitled')).toBeVisible()
  await expect(app.composer).toBeFocused()
  await app.send(prompt)
  await expect(tab(app, 'Untitled')).toBeHidden()
}

/** Keeps the page's system notifications in `shown`. */
async function recordNotifications({ page }: App) {
  await page.addInitScript(() => {
    const shown: string[] = []
    class Recorded extends EventTarget {
      static permission = 'granted'
      constructor(title: string, { body }: NotificationOptions) {
        super()
        shown.push(`${title.split(' ')[0]}: ${body}`)
      }
    }
    Object.assign(window, { Notification: Recorded, shown })
  })
}

test.beforeEach(({ weft }) => weft.writeSettings({ agents: { mine: scriptedAgent({ store: weft.home }) } }))

test('tabs are reordered and split by dragging, and come back after a restart', async ({ app, weft, page }) => {
  await app.open()
  for (const title of ['One', 'Two', 'Three']) await startSession(app, title)

  await tab(app, 'Three').dragTo(tab(app, 'One'), { targetPosition: { x: 8, y: 12 }, steps: 4 })
  await expect.poll(() => layout(app)).toEqual([['Three', 'One', 'Two']])
  const pane = page.getByRole('tabpanel')
  await tab(app, 'One').dragTo(pane, {
    targetPosition: { x: (await pane.boundingBox())!.width - 70, y: 300 },
    steps: 4,
  })
  await expect.poll(() => layout(app)).toEqual([['Three', 'Two'], ['One']])
  await expect(app.transcript).toHaveCount(2)
  const draft = page.getByRole('tabpanel', { name: 'One' }).getByRole('textbox')
  await draft.pressSequentially('half a thought')
  await page.reload()
  await expect(draft).toHaveValue('half a thought')

  const log = join(weft.scratch, 'received.jsonl')
  await app.quit()
  weft.writeSettings({ agents: { mine: scriptedAgent({ store: weft.home, log }) } })
  await app.open()
  await expect.poll(() => layout(app)).toEqual([['Three', 'Two'], ['One']])
  await expect(page.getByRole('tabpanel', { name: 'One' })).toContainText('You said: One')
  await expect(draft).toHaveValue('half a thought')

  await tab(app, 'Two').click()
  for (const [keys, expected] of [
    ['Alt+Shift+]', [['Three'], ['Two', 'One']]],
    ['Alt+w', [['Three'], ['One']]],
    ['Alt+Shift+T', [['Three'], ['One', 'Two']]],
    ['Control+\\', [['Three'], ['One'], ['Two']]],
  ] as const) {
    await page.keyboard.press(keys)
    await expect.poll(() => layout(app)).toEqual(expected)
  }
  await page.keyboard.press('Control+Shift+M')
  await expect(app.transcript).toHaveCount(1)
  await page.keyboard.press('F6')
  await expect(app.transcript).toHaveCount(3)
  await expect(page.getByRole('tabpanel', { name: 'Three' }).getByRole('textbox')).toBeFocused()
  expect(existsSync(log), 'an agent was started').toBe(false)
})

test('the front tab stays whole when its row narrows', async ({ app, page }) => {
  await app.open()
  for (const title of ['One', 'Two', 'Three']) await startSession(app, title)
  await page.setViewportSize({ width: 500, height: 600 })
  await expect(tab(app, 'One')).not.toBeInViewport()
  await expect(tab(app, 'Three')).toBeInViewport({ ratio: 0.98 })
})

test('hidden sessions show their state, and say when their turn ends', async ({ app, weft, page }) => {
  await recordNotifications(app)
  await app.open()
  await startSession(app, `Slow\n${script({ waitForFile: 'go' }, { say: 'Out of sight' })}`)
  await startSession(app, `Doomed\n${script({ waitForFile: 'fail' }, { error: { code: -1, message: 'No' } })}`)
  await startSession(app, `Asking\n${script({ run: 'touch a' })}`)
  const row = (name: RegExp) => page.getByRole('navigation', { name: 'Sidebar' }).getByRole('link', { name })
  await expect(row(/^Slow.*Working$/)).toBeVisible()
  await expect(row(/^Asking.*Waiting for you$/)).toBeVisible()

  weft.writeFiles({ go: '' })
  await expect(tab(app, /^Slow.*Finished, unread$/)).toBeVisible()
  await app.button('Show').click()
  await expect(app.transcript).toContainText('Out of sight')
  await expect(tab(app, /^Slow.*mine$/)).toBeVisible()

  await page.evaluate(() => (document.hasFocus = () => false))
  weft.writeFiles({ fail: '' })
  await expect(row(/^Doomed.*Failed$/)).toBeVisible()
  await expect.poll(() => page.evaluate('shown')).toEqual(['Doomed: Failed. Click to see.'])

  await row(/^Slow/).click({ button: 'right' })
  await app.expectAccessible()
  await page.getByRole('menuitem', { name: 'Delete' }).click()
  await app.button('Delete').click()
  await expect(tab(app, 'Slow')).toBeHidden()
  await expect(row(/^Slow/)).toBeHidden()
})

test('a question notifies, and its half-filled form outlasts a look at another tab', async ({ app, weft, page }) => {
  await recordNotifications(app)
  await app.open()
  const requestedSchema = { type: 'object', properties: { pet: { type: 'string', title: 'Pet' } } }
  const question = { request: 'elicitation/create', params: { mode: 'form', message: 'Which?', requestedSchema } }
  await startSession(app, `Curious\n${script({ waitForFile: 'ask' }, question)}`)
  await startSession(app, 'Other')
  await page.evaluate(() => (document.hasFocus = () => false))
  weft.writeFiles({ ask: '' })
  await expect.poll(() => page.evaluate('shown')).toContain('Curious: The agent has a question.')

  await tab(app, 'Curious').click()
  await page.getByLabel('Pet').fill('quokka')
  await tab(app, 'Other').click()
  await expect(page.getByLabel('Pet')).toHaveCount(0)
  await expect(page.getByLabel('Message')).toHaveCount(1)
  await tab(app, 'Curious').click()
  await app.button('Submit').click()
  await expect(app.transcript).toContainText('{"pet":"quokka"}')
})

test('a hidden tab is sent none of its answer, and catches up when it is shown', async ({ app, weft, page }) => {
  const received: string[] = []
  page.on('websocket', (socket) => socket.on('framereceived', ({ payload }) => received.push(String(payload))))
  await app.open()
  await startSession(app, `Behind\n${script({ waitForFile: 'go' }, { say: 'Unseen {n}' })}`)
  await startSession(app, 'Front')
  weft.writeFiles({ go: '' })
  await expect(tab(app, /^Behind.*Finished, unread$/)).toBeVisible()
  expect(received.join()).not.toContain('Unseen 1')

  await expect(app.button('Show')).toBeVisible()
  await tab(app, 'Behind').click()
  await expect(app.transcript).toContainText('Unseen 1')
  expect(received.join()).toContain('Unseen 1')
  expect(await app.button('Show').count()).toBe(0)
  await expect(app.button('Send')).toBeVisible()
})

test('a turn that has been silent for long says so, until the agent speaks', async ({ app, weft, page }) => {
  app.server = await weft.serve({ NODE_OPTIONS: `--import=${import.meta.resolve('../support/clock-jump.ts')}` })
  await app.open()
  const steps = script({ say: 'Step {n}' }, { waitForFile: 'go' }, { say: 'Back' }, { waitForCancel: true })
  await startSession(app, `Quiet\n${steps}`)
  await expect(app.transcript).toContainText('Step 1')
  const notice = page.getByText('mine has been silent for')
  await expect(notice).toBeHidden()

  await page.clock.setSystemTime(Date.now() + 120_000)
  app.server.child.stdin.write('120000\n')
  await expect(notice).toContainText('silent for 2m')
  await app.expectAccessible()
  await app.button('Inspect').click()
  await expect(page.getByRole('group', { name: 'Inspector' })).toContainText('session/prompt')

  weft.writeFiles({ go: '' })
  await expect(notice).toBeHidden()
  await expect(app.button('Stop')).toBeVisible()
})

test('a theme that differs from the system’s is the only one ever shown', async ({ app, weft, page }) => {
  weft.writeSettings({ theme: 'dark' })
  await page.emulateMedia({ colorScheme: 'light' })
  await page.addInitScript(() => {
    const themes = new Set()
    Object.assign(window, { themes })
    new MutationObserver(() => themes.add(document.documentElement.dataset.theme)).observe(document, {
      subtree: true,
      attributeFilter: ['data-theme'],
    })
  })
  await app.open()
  await expect(page.locator('body')).toHaveCSS('opacity', '1')
  expect(await page.evaluate('[...themes]')).toEqual(['dark'])
})

test('a first session: the folder is completed, and a wrong one is explained', async ({ app, weft, page }) => {
  mkdirSync(join(weft.home, 'my app'))
  await app.open()
  await expect(page.getByRole('heading', { name: 'Welcome to Weft' })).toBeVisible()
  await app.expectAccessible()
  await page.getByRole('button', { name: 'Start with mine' }).click()
  const folder = page.getByRole('textbox', { name: 'Folder' })
  await folder.fill('~/nowhere')
  await folder.press('Enter')
  await expect(page.getByRole('alert')).toContainText('There is no folder')

  await folder.fill('~/my')
  await expect(page.getByRole('option')).toHaveText(['~/my app'])
  await expect(page.getByRole('alert')).toBeHidden()
  await app.expectAccessible()
  await folder.press('Tab')
  await folder.press('Enter')
  await app.send(script({ report: 'session' }))
  await expect(app.transcript).toContainText(`"cwd":"${weft.home}/my app"`)
})

test('the window says when its settings are broken or its server is gone', async ({ app, weft, page }) => {
  await app.open()
  await app.button('Search').waitFor()
  await page.keyboard.press('Control+k')
  await page.keyboard.type('dark')
  await page.keyboard.press('Enter')
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark')

  weft.writeSettings('{\n  "theme": "plaid"\n}')
  await expect(page.getByRole('alert')).toContainText('settings.json, line 2')
  await app.server!.stop()
  await expect(page.getByRole('status').filter({ hasText: 'Reconnecting' })).toBeVisible()
})

test('a crash stays inside its pane, which recovers with its draft', async ({ app, page }) => {
  await app.open()
  await startSession(app, 'Sturdy')
  await app.composer.fill('keep this')
  await app.button('Settings').click()
  // The transcript measures its rows, so this breaks the next pane that is drawn.
  await page.evaluate(() => Object.assign(window, { sound: ResizeObserver, ResizeObserver: undefined }))
  await app.button('Back').click()
  await expect(page.getByRole('tabpanel')).toContainText('could not be shown')

  await page.evaluate('ResizeObserver = sound')
  await app.button('Try again').click()
  await expect(app.transcript).toContainText('You said: Sturdy')
  await expect(app.composer).toHaveValue('keep this')
})

test('the dialog stays until the new session can be shown, so that typing cannot reach another', async ({
  app,
  page,
}) => {
  const asked = Promise.withResolvers<() => void>()
  // As when main is busy: the list of sessions falls behind, and the new one has to be asked for.
  await page.routeWebSocket(/./, (socket) => {
    const server = socket.connectToServer()
    server.onMessage((message) => String(message).includes('"changed":[{') || socket.send(message))
    socket.onMessage((message) => {
      if (String(message).includes('"sessions.get"')) asked.resolve(() => server.send(message))
      else server.send(message)
    })
  })
  await app.open()
  await app.button('New session').click()
  await app.button('Start').click()
  const answer = await asked.promise
  await expect(page.getByRole('dialog', { name: 'New session' })).toBeVisible()
  answer()
  await expect(app.composer).toBeFocused()
})
