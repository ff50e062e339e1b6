import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Flags, script, scriptedAgent } from '../support/scripted-agent.ts'
import { type App, expect, test } from '../support/window.ts'

/** Opens a new session of the scripted agent, and gives a function that reads the prompts that it has received. */
async function startScripted(app: App, flags: Flags = {}, id = 'mine') {
  const log = join(app.weft.scratch, 'received.jsonl')
  app.weft.writeSettings({ agents: { [id]: scriptedAgent({ store: app.weft.home, log, ...flags }) } })
  await app.open()
  await app.button('New session').click()
  await app.button('Start').click()
  await expect(app.composer).toBeFocused()
  return () =>
    readFileSync(log, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .flatMap(({ method, params }) => (method === 'session/prompt' ? [params.prompt] : []))
}

const text = (value: string) => ({ type: 'text', text: value })

async function giveFile(app: App, how: 'paste' | 'drop', name: string, type: string, content: string) {
  await app.composer.evaluate(
    (box, file) => {
      const data = new DataTransfer()
      data.items.add(new File([file.content], file.name, { type: file.type }))
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data }
      box.dispatchEvent(file.how === 'paste' ? new ClipboardEvent('paste', init) : new DragEvent('drop', init))
    },
    { how, name, type, content },
  )
  await expect(app.button(`Remove ${name}`)).toBeVisible()
}

test('Enter sends, except when it confirms an input method’s candidate, and Up recalls', async ({ app, page }) => {
  const prompts = await startScripted(app)
  const devtools = await page.context().newCDPSession(page)
  await devtools.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 })
  await devtools.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 13 })
  await devtools.send('Input.insertText', { text: '日本' })
  // Safari ends the composition first.
  await devtools.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 })
  await page.keyboard.press('Shift+Enter')
  await page.keyboard.type('go')
  await page.keyboard.press('Enter')
  await expect(app.transcript).toContainText('You said: 日本')
  await app.send('second')
  await expect(app.transcript).toContainText('You said: second')
  expect(prompts()).toEqual([[text('日本\ngo')], [text('second')]])

  for (const [key, shown] of [
    ['ArrowUp', 'second'],
    ['ArrowUp', '日本\ngo'],
    ['ArrowDown', 'second'],
    ['!', 'second!'],
    ['ArrowUp', 'second!'],
  ]) {
    await page.keyboard.press(key)
    await expect(app.composer).toHaveValue(shown)
  }
})

test('messages typed during a turn are queued, can be taken back, and wait after Stop', async ({ app, page }) => {
  const prompts = await startScripted(app)
  await app.send(script({ say: 'Busy' }, { waitForCancel: true }))
  await expect(app.button('Stop')).toBeVisible()
  await app.send('first')
  await app.send('second')
  const queue = page.getByRole('list', { name: 'Queue' }).getByRole('listitem')
  await expect(queue).toHaveText(['first', 'second'])

  await queue.first().getByRole('button', { name: 'Edit' }).click()
  await expect(app.composer).toHaveValue('first')
  await app.button('Stop').click()
  await app.button('Resume').click()
  await expect(app.transcript).toContainText('You said: second')
  expect(prompts().slice(1)).toEqual([[text('second')]])
})

test('commands, mentions and attachments reach the agent in the forms that it takes', async ({ app, weft, page }) => {
  weft.writeFiles({ 'src/café menu.ts': '', 'src/other.ts': '' })
  const availableCommands = [
    { name: 'compact', description: 'Shorten the context' },
    { name: 'review', description: 'Review a file', input: { hint: 'path' } },
  ]
  const prompts = await startScripted(app, {
    without: ['image'],
    beforeNew: [{ update: { sessionUpdate: 'available_commands_update', availableCommands } }],
  })

  await page.keyboard.type('/')
  await expect(page.getByRole('option')).toHaveCount(2)
  await page.keyboard.press('ArrowDown')
  await page.keyboard.press('Enter')
  await page.keyboard.type('@menu')
  await expect(page.getByRole('option')).toHaveText([/café menu/])
  await page.keyboard.press('Tab')
  await expect(app.composer).toHaveValue('/review @src/café menu.ts ')

  await giveFile(app, 'drop', 'notes.txt', 'text/plain', 'remember')
  await giveFile(app, 'paste', 'shot.png', 'image/png', 'pixels')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('alert')).toContainText('This agent does not take images. Remove shot.png')
  await app.button('Remove shot.png').click()
  await app.button('Send').click()
  await expect(app.transcript).toContainText('You said')
  expect(prompts()).toEqual([
    [
      text('/review @src/café menu.ts'),
      { type: 'resource_link', name: 'src/café menu.ts', uri: `file://${weft.project}/src/caf%C3%A9%20menu.ts` },
      { type: 'resource', resource: { uri: 'attachment:///notes.txt', text: 'remember' } },
    ],
  ])
})

test('a draft is kept when the agent cannot start or wants a login, and across a restart', async ({
  app,
  weft,
  page,
}) => {
  const prompts = await startScripted(app, { atStart: [{ stderr: 'bad config\n' }, { exit: 3 }] })
  await giveFile(app, 'paste', 'shot.png', 'image/png', 'pixels')
  await app.send('Precious words')
  await expect(page.getByRole('alert')).toContainText('bad config')
  await expect(app.composer).toHaveValue('Precious words')

  weft.writeSettings({ agents: { mine: { command: 'no-such-agent' } } })
  await app.quit('SIGKILL')
  await app.open()
  await expect(app.composer).toHaveValue('Precious words')
  await app.button('Send').click()
  await expect(page.getByRole('alert')).toContainText('no-such-agent')
  await expect(app.button('Open Agents')).toBeVisible()
  await expect(app.composer).toHaveValue('Precious words')

  weft.writeSettings({ agents: { mine: scriptedAgent({ log: join(weft.scratch, 'received.jsonl') }) } })
  await app.quit()
  await app.open()
  await expect(app.button('Remove shot.png')).toBeVisible()
  await app.button('Send').click()
  await expect(app.transcript).toContainText('You said: Precious words')
  await expect(app.composer).toHaveValue('')
  expect(prompts()).toMatchObject([[text('Precious words'), { type: 'image', data: btoa('pixels') }]])

  const refused = script({ error: { code: -32000, message: 'Authentication required' } })
  await app.send(refused)
  await expect(app.transcript).toContainText('needs a login')
  await expect(app.composer).toHaveValue(refused)
})

test('options, usage, the plan and forms of the agent appear by the message box', async ({ app, weft, page }) => {
  // A known agent, because only a profile can tell which modes ask less.
  await startScripted(app, { modes: true }, 'claude')
  const choose = async (option: string, value: string) => {
    await page.getByRole('combobox', { name: option, exact: true }).click()
    await page.getByRole('option', { name: value }).click()
  }
  await choose('Model', 'Large')
  // The mode in which it asks is no second permissions control.
  await expect(page.getByRole('combobox', { name: 'Mode', exact: true })).toBeHidden()
  await app.button('Claude: options').click()
  await choose('Mode', 'Auto')
  await page.keyboard.press('Escape')
  await expect(page.getByRole('combobox', { name: 'Mode', exact: true })).toHaveText(['Auto'])
  await app.button('Asks less: Auto').click()
  await page.getByRole('checkbox', { name: 'Remember for this project' }).click()
  await expect(page.getByRole('checkbox', { name: 'Remember for this project' })).toBeChecked()
  const { projects } = JSON.parse(readFileSync(join(weft.data, 'settings.json'), 'utf8'))
  expect(projects[weft.project].modes).toEqual({ claude: 'auto' })
  await page.keyboard.press('Escape')

  const entries = [
    { content: 'Look', status: 'completed', priority: 'high' },
    { content: 'Leap', status: 'in_progress', priority: 'high' },
  ]
  const properties = {
    count: { type: 'integer', title: 'Count' },
    colour: { type: 'string', title: 'Colour', enum: ['red', 'blue'] },
  }
  const form = {
    mode: 'form',
    message: 'How many?',
    requestedSchema: { type: 'object', properties, required: ['count'] },
  }
  await app.send(
    script(
      { report: 'session' },
      {
        update: { sessionUpdate: 'usage_update', used: 50_000, size: 200_000, cost: { amount: 1.5, currency: 'USD' } },
      },
      { update: { sessionUpdate: 'plan', entries } },
      { request: 'elicitation/create', params: form },
    ),
  )
  await expect(app.transcript).toContainText('"mode":"auto","model":"large"')
  await expect(page.getByRole('img', { name: '50K of 200K tokens in context, $1.50 so far' })).toBeVisible()
  await expect(page.getByRole('group', { name: 'Current plan' })).toHaveText('Leap1 of 2')

  await page.getByRole('textbox', { name: 'Count' }).fill('2.5')
  await app.button('Submit').click()
  await expect(page.getByRole('alert')).toHaveText('Enter a whole number.')
  await app.expectAccessible()
  await page.getByRole('textbox', { name: 'Count' }).fill('2')
  await choose('Colour (optional)', 'blue')
  await app.button('Submit').click()
  await expect(app.transcript).toContainText('{"action":"accept","content":{"count":2,"colour":"blue"}}')
})
