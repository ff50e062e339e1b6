import { Client } from '../support/client.ts'
import { startMock } from '../support/mock-model.ts'
import { startOAuthServer } from '../support/oauth-mcp-server.ts'
import { expect, test } from '../support/window.ts'

test('a login to an MCP server from Settings reaches an open session, is renewed, and ends', async ({
  app,
  page,
  weft,
}) => {
  using server = await startOAuthServer()
  const create = { calls: [{ name: 'create_issue', args: { title: 'one' } }] }
  const mock = await startMock({ dir: weft.project, scripts: { create: [create, { text: 'Done.' }] } })
  Object.assign(weft.env, mock.env)
  weft.writeSettings({
    models: { mock: mock.model },
    mcpServers: { issues: { url: server.url } },
    projects: { [weft.project]: { check: 'make verify' } },
  })
  await app.open()
  const client = await Client.to(app.server!)
  const session = await client.session('coder', weft.project, 'full')
  const result = () => session.turn('LAB:create').then(() => mock.requests.at(-1)!.results[0])
  await session.turn('LAB:hello')
  await session.shows(/needs a login/)
  expect(mock.requests[0]!.raw).toContain('make verify')

  await page.goto(`${app.server!.url}#/settings/agents`)
  server.state.consents = false
  await app.button('Log in to issues').click()
  await expect(page.getByRole('dialog')).toContainText('access_denied')
  await app.expectAccessible()
  await page.keyboard.press('Escape')
  server.state.consents = true
  await app.button('Log in to issues').click()
  await expect(app.button('Log out of issues')).toBeVisible()
  expect(await result()).toContain('Created one')

  server.state.access = 'expired'
  expect(await result()).toContain('Created one')
  expect(server.state).toMatchObject({ issued: 2, ran: ['one', 'one'] })
  expect(weft.filesHolding('access-token')).toEqual([])

  await app.button('Log out of issues').click()
  await expect(app.button('Log in to issues')).toBeVisible()
  expect(await result()).not.toContain('Created one')
  client.close()
  await mock.close()
})
