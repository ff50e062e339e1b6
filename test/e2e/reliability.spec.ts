import { once } from 'node:events'
import { connect, createServer, type Socket } from 'node:net'
import { Client } from '../support/client.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { App, expect, test } from '../support/window.ts'

async function openSession(app: App) {
  app.weft.writeSettings({ agents: { mine: scriptedAgent({ store: app.weft.home }) } })
  app.server = await app.weft.serve()
  const session = await (await Client.to(app.server)).session('mine', app.weft.project)
  await app.open(session.id)
  await expect(app.composer).toBeVisible()
  return session
}

test('Send now, Retry and Up work from the message box, and a double click acts once', async ({ app, page }) => {
  const session = await openSession(app)
  await app.composer.fill(script({ say: 'Waiting' }, { waitForCancel: true }))
  // The second click lands on Stop, which has taken the place of Send.
  await app.button('Send').dblclick({ delay: 150 })
  await expect(app.transcript.getByText('Waiting', { exact: true })).toBeVisible()
  await app.send('urgent')
  await expect(app.button('Send now')).toBeVisible()
  await app.expectAccessible()
  await app.button('Send now').click()
  await expect(app.transcript).toContainText('You said: urgent')

  const failing = script({ error: { code: -32603, message: 'Overloaded' } })
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'shot.png', mimeType: 'image/png', buffer: Buffer.from('x') })
  await expect(app.button('Remove shot.png')).toBeVisible()
  await app.send(failing)
  await app.button('Retry').dblclick()
  await expect(app.transcript.getByText('Overloaded', { exact: true })).toHaveCount(2)
  await session.until('idle')
  expect((await session.prompts()).slice(1)).toEqual(['urgent', failing, failing])
  await app.composer.press('ArrowUp')
  await expect(app.composer).toHaveValue(failing)
  await expect(app.button('Remove shot.png')).toBeVisible()
})

test("one tab neither wipes another's draft nor loses its own", async ({ app, page, context, weft }) => {
  const session = await openSession(app)
  const other = new App(await context.newPage(), weft)
  other.server = app.server
  await other.open(session.id)
  await app.composer.fill('A long thought')
  await expect(other.composer).toHaveValue('A long thought')
  await other.send('A quick word')
  await expect(app.transcript).toContainText('You said: A quick word')
  await expect(other.composer).toHaveValue('A long thought')
  await expect(app.composer).toHaveValue('A long thought')
  await page.reload()
  await expect(app.composer).toHaveValue('A long thought')
})

test('what is typed while the server is down is there after its restart', async ({ app, page }) => {
  const { id } = await openSession(app)
  await app.server!.stop('SIGKILL')
  await expect(page.getByText('Reconnecting…')).toBeVisible()
  await app.composer.fill('Typed in the dark')
  await app.quit()
  await app.open(id)
  await expect(app.composer).toHaveValue('Typed in the dark')
})

test('a silent connection is noticed, and what was sent or typed meanwhile outlives a reload', async ({
  app,
  page,
}) => {
  const { id } = await openSession(app)
  const url = new URL(app.server!.url)
  const sockets: Socket[] = []
  const { port } = url
  const tunnel = createServer((near) => {
    const far = connect(Number(port), '127.0.0.1')
    for (const socket of [near, far]) sockets.push(socket.on('error', () => {}))
    near.pipe(far).pipe(near)
  })
  await once(tunnel.listen(0, '127.0.0.1'), 'listening')
  url.port = String((tunnel.address() as { port: number }).port)
  await page.clock.install()
  await page.goto(`${url.href}#/session/${id}`)
  await expect(app.composer).toBeVisible()

  for (const socket of sockets) socket.unpipe()
  await app.send('Into the void')
  await page.clock.runFor(8000)
  await expect(page.getByText('Reconnecting…')).toBeVisible()
  await app.composer.fill('And one more')
  for (const socket of sockets) socket.destroy()
  await page.reload()
  await expect(app.composer).toHaveValue('Into the void\n\nAnd one more')
  tunnel.close()
  for (const socket of sockets) socket.destroy()
})

test('a call fails with a message when main reports a defect that names no request', async ({ app, page }) => {
  await page.routeWebSocket(/rpc/, (socket) => {
    const server = socket.connectToServer()
    socket.onMessage((message) => {
      if (!message.includes('"sessions.prompt"')) return server.send(message)
      socket.send(JSON.stringify({ _tag: 'Defect', defect: { name: 'Error', message: 'Out of cheese' } }))
    })
  })
  await openSession(app)
  await app.send('Precious words')
  await expect(page.getByRole('alert')).toContainText('Out of cheese')
  await expect(app.composer).toHaveValue('Precious words')
})

test('a double click takes the tour once', async ({ app, page, weft }) => {
  await app.open()
  await page.getByRole('button', { name: /^Take the tour/ }).dblclick()
  await expect(app.button('Allow')).toBeVisible()
  expect(JSON.parse((await weft.cli(['history', 'list', '--json'])).stdout)).toHaveLength(1)
})
