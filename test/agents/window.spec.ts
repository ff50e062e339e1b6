import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { startMock } from '../support/mock-model.ts'
import { descendantsOf } from '../support/processes.ts'
import { expect, test } from '../support/window.ts'
import { realAgent } from './recipes.ts'

test('Claude and coder work side by side in the window, and continue after a restart', async ({ app, page, weft }) => {
  const mock = await startMock({
    dir: weft.project,
    scripts: { held: [{ text: 'Coder is writing.', hold: new Promise(() => {}) }] },
  })
  Object.assign(weft.env, mock.env)
  weft.writeSettings({
    models: { mock: mock.model },
    agents: { claude: realAgent('claude', { url: mock.url, home: weft.home }) },
  })
  weft.writeFiles({ 'notes.txt': 'alpha\nbeta\ngamma\n' })
  const tab = (agent: string) => page.getByRole('tab', { name: agent })

  await app.open()
  await app.newSession('Coder', weft.project)
  await app.send('LAB:held')
  await expect(app.transcript).toContainText('Coder is writing.')
  await app.newSession('Claude', weft.project)
  await app.send('LAB:tools')
  for (const subject of ['notes.txt', 'new.txt', 'allowed.txt', 'rejected.txt']) {
    await expect(page.getByLabel(/^Approval:/)).toContainText(subject)
    await app.button(subject === 'rejected.txt' ? 'Reject' : 'Allow').click()
  }
  await expect(app.transcript).toContainText('All steps are done.')
  expect(readFileSync(join(weft.project, 'notes.txt'), 'utf8')).toContain('BETA')
  expect(['allowed.txt', 'rejected.txt'].map((name) => existsSync(join(weft.project, name)))).toEqual([true, false])

  await app.send('LAB:slow')
  await expect(app.transcript).toContainText('tick3')
  for (const agent of ['Claude', 'Coder']) {
    await tab(agent).click()
    await app.button('Stop').click()
    await expect(app.button('Stop')).toBeHidden()
  }

  await app.quit()
  await app.open()
  await tab('Coder').click()
  await expect(app.transcript).toContainText('Coder is writing.')
  await tab('Claude').click()
  await expect(app.transcript).toContainText('All steps are done.')
  expect(descendantsOf(app.server!.child.pid!)).toEqual([])

  for (const [agent, earlier] of [
    ['Claude', 'LAB:tools'],
    ['Coder', 'LAB:held'],
  ]) {
    await tab(agent).click()
    await expect(app.transcript).toContainText(earlier)
    await app.send('LAB:hello')
    await expect(app.transcript).toContainText('Hello from the mock.')
    await expect(app.transcript).not.toContainText('lost its context')
    expect(mock.requests.findLast(({ script }) => script === 'hello')!.raw).toContain(earlier)
  }
  await mock.close()
})
