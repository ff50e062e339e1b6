import { processesWith } from '../support/processes.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { TerminalPane } from '../support/terminal.ts'
import { type App, expect, test } from '../support/window.ts'

test.skip(process.platform !== 'linux', 'The checks for processes read /proc.')

async function openSession(app: App, preset = 'full') {
  app.weft.writeSettings({ agents: { mine: scriptedAgent() }, policy: { preset } })
  app.weft.env.SHELL = '/bin/bash'
  await app.open((await app.weft.run('--agent', 'mine', 'hello')).id)
  await expect(app.composer).toBeFocused()
}

test('a terminal runs top, resizes, outlasts a reload, sends a selection, and leaves no process', async ({
  app,
  page,
  weft,
}) => {
  await openSession(app)
  const terminal = await TerminalPane.open(page)
  await terminal.run('echo "in $PWD"; sleep 601 &')
  await expect(terminal.screen).toContainText(`in ${weft.project}`)
  await app.expectAccessible()
  await terminal.run('seq 30')
  await expect(terminal.screen).not.toContainText(`in ${weft.project}`)
  await page.reload()
  await expect(terminal.screen).toContainText('30')
  await terminal.input.press('Shift+PageUp')
  await expect(terminal.screen).toContainText(`in ${weft.project}`)
  await page.keyboard.press('Enter')
  await terminal.runTopThroughResizeAndReload(() => page.setViewportSize({ width: 1000, height: 1200 }))

  // The shell gets Ctrl+W and Ctrl+K, though the window has commands on them.
  await page.keyboard.type('echo kept$((6*7)) dropped')
  for (const key of ['Control+w', 'Control+k', 'Enter']) await page.keyboard.press(key)
  await terminal.screen.getByText(/^kept42$/).dblclick({ force: true, position: { x: 10, y: 5 } })
  await app.button('Send to the agent').click()
  await expect(app.composer).toHaveValue('From my terminal:\n```\nkept42\n```\n')

  await page.keyboard.press('Control+Shift+Backquote')
  await expect(page.getByRole('tab', { name: /^Terminal/ })).toHaveCount(2)
  await terminal.run('exit 3')
  await app.button('Start again').click()
  await terminal.run('exit')
  await expect(page.getByRole('tab', { name: /^Terminal/ })).toHaveCount(1)

  expect(processesWith(`HOME=${weft.home}`)).toContain('sleep 601')
  await app.quit()
  expect(processesWith(`HOME=${weft.home}`)).toEqual([])
})

test('50 MB of output arrives whole, and the window can be used meanwhile', async ({ app, page }) => {
  test.slow()
  // The test reads what the page reads, before the terminal draws it.
  await page.addInitScript(() => {
    const received = Object.assign(window, { lines: 0, wrong: 0 })
    let rest = ''
    const Original = WebSocket
    window.WebSocket = class extends Original {
      constructor(...args: ConstructorParameters<typeof WebSocket>) {
        super(...args)
        this.addEventListener('message', ({ data }) => {
          for (const event of JSON.parse(data).values ?? []) {
            if (event?.type !== 'output') continue
            const lines = (rest + event.text).split('\n')
            rest = lines.pop()!
            for (const line of lines)
              if (/\d{99}/.test(line) && Number(line.slice(-100)) !== ++received.lines) received.wrong++
          }
        })
      }
    }
  })
  await openSession(app)
  const terminal = await TerminalPane.open(page)
  const received = () => page.evaluate(() => [(window as any).lines, (window as any).wrong])
  await terminal.run('seq -f %099.0f 500000; echo finished-$?')
  await expect.poll(async () => (await received())[0]).toBeGreaterThan(0)
  await app.composer.fill('typed during the flood')
  expect((await received())[0]).toBeLessThan(500_000)
  await expect(terminal.screen).toContainText('finished-0', { timeout: 120_000 })
  expect(await received()).toEqual([500_000, 0])
})

test('a server that the agent left is listed with its port, and can be opened and stopped', async ({
  app,
  page,
  weft,
}) => {
  weft.writeFiles({
    'server.mjs': `import { createServer } from 'node:http'
      createServer((_, response) => response.end('served by the agent')).listen(0, '127.0.0.1')`,
  })
  // Under this preset the server is in a network of its own.
  await openSession(app, 'auto')
  await app.send(script({ run: 'node server.mjs', background: true }, { say: 'It runs.' }))
  const list = page.getByRole('list', { name: 'What is running' })
  await expect(list.getByRole('listitem')).toHaveText([/^node server\.mjsOpen :\d+Stop$/])
  await app.expectAccessible()

  const opening = page.context().waitForEvent('page')
  await list.getByRole('button', { name: /^Open/ }).click()
  await expect((await opening).locator('body')).toHaveText('served by the agent')
  await app.button('Stop node server.mjs').click()
  await expect(list).toBeHidden()
  expect(processesWith(`HOME=${weft.home}`)).not.toContain('node server.mjs')
  await app.send('still there?')
  await expect(app.transcript).toContainText('You said: still there?')
})
