import { startMock } from '../support/mock-model.ts'
import { Repository } from '../support/repository.ts'
import { expect, test } from '../support/window.ts'

test('a task that an agent starts is a live card that opens it, and @ offers agents and sessions', async ({
  app,
  page,
  weft,
}) => {
  Repository.create(weft.project, { 'a.txt': 'one\n' })
  const held = Promise.withResolvers<void>()
  const start = { name: 'start_task', args: { agent: 'coder', prompt: 'Write the parser LAB:work' } }
  const mock = await startMock({
    dir: weft.project,
    scripts: {
      lead: [{ calls: [start] }, { calls: [{ name: 'wait_for_tasks', args: {} }] }, { text: 'It is written.' }],
      work: [
        { tool: 'write', path: 'parser.ts', body: 'a\nb\n' },
        { text: 'Written.', hold: held.promise },
      ],
    },
  })
  Object.assign(weft.env, mock.env)
  weft.writeSettings({ models: { mock: mock.model } })
  await app.open((await weft.run('--agent', 'coder', '--preset', 'edit', 'LAB:hello')).id)

  await app.composer.pressSequentially('LAB:lead with @cod')
  await page.getByRole('option', { name: 'coder Agent' }).click()
  await app.composer.press('Enter')
  await expect(page.getByRole('group', { name: /^Approval: .* wants to start a task/ })).toContainText('at your cost')
  await app.button('Allow').click()
  const card = app.transcript.getByRole('group', { name: 'Task: Write the parser' })
  await expect(card).toContainText('Working')
  await app.expectAccessible()
  held.resolve()
  await expect(app.transcript).toContainText('It is written.')
  await expect(card).toContainText('+2')
  expect(mock.requests.find(({ script }) => script === 'lead')!.raw).toContain('@coder is an agent')

  await app.composer.pressSequentially('@parser')
  await expect(page.getByRole('option', { name: /Write the parser.*Session/ })).toBeVisible()
  await app.composer.press('Escape')
  await card.getByRole('button', { name: 'Write the parser' }).click()
  await expect(page.getByRole('tab', { name: /Write the parser/, selected: true })).toBeVisible()
  await mock.close()
})
