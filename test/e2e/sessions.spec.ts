import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { startMock } from '../support/mock-model.ts'
import { descendantsOf } from '../support/processes.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { expect, test } from '../support/window.ts'

test('two agents stream side by side, are answered and stopped, and continue after a restart', async ({
  app,
  page,
  weft,
}) => {
  const release = Promise.withResolvers<void>()
  const mock = await startMock({
    dir: weft.project,
    scripts: {
      both: [
        { text: 'Coder is writing.', hold: release.promise, tool: 'shell', command: 'touch by-coder' },
        { text: 'Coder is done.' },
      ],
    },
  })
  Object.assign(weft.env, mock.env)
  weft.writeSettings({ models: { mock: mock.model }, agents: { outsider: scriptedAgent({ store: weft.home }) } })
  const tab = (name: string) => page.getByRole('tab', { name })

  await app.open()
  await app.newSession('Coder', weft.project)
  await app.send('First LAB:both')
  await expect(app.transcript).toContainText('Coder is writing.')
  await app.newSession('outsider', weft.project)
  await app.send(`Second\n${script({ run: 'touch by-outsider' }, { say: 'tick-{n} ', times: 100_000, everyMs: 50 })}`)
  await app.button('Reject').click()
  await expect(app.transcript).toContainText('tick-3 ')

  await tab('First').click()
  release.resolve()
  await app.button('Allow').click()
  await expect(app.transcript).toContainText('Coder is done.')
  await tab('Second').click()
  await app.button('Stop').click()
  await expect(app.button('Stop')).toBeHidden()
  expect([existsSync(join(weft.project, 'by-coder')), existsSync(join(weft.project, 'by-outsider'))]).toEqual([
    true,
    false,
  ])

  await app.quit()
  await app.open()
  await tab('Second').click()
  await expect(app.transcript).toContainText('tick-3 ')
  await tab('First').click()
  await expect(app.transcript).toContainText('Coder is done.')
  expect(descendantsOf(app.server!.child.pid!)).toEqual([])

  await app.send('LAB:hello')
  await expect(app.transcript).toContainText('Hello from the mock.')
  expect(JSON.stringify(mock.requests.at(-1))).toContain('Coder is done.')
  await tab('Second').click()
  await expect(app.transcript).toContainText('tick-3 ')
  await app.send(script({ report: 'context' }))
  await expect(app.transcript).toContainText('["Second')
  await mock.close()
})

test('after a kill in mid-turn all that was shown is there, and nothing appears twice', async ({ app, page, weft }) => {
  weft.writeSettings({ agents: { mine: scriptedAgent({ store: weft.home, echo: true, lateReplay: true }) } })
  const { id } = await weft.run('--agent', 'mine', 'apple')
  await app.open(id)
  await app.send(script({ say: 'half an ' }, { say: 'answer' }, { hang: true }))
  await expect(app.transcript).toContainText('half an answer')
  await app.send('typed meanwhile')
  await expect(page.getByText('typed meanwhile')).toBeVisible()
  await expect(app.composer).toHaveValue('')
  await app.quit('SIGKILL')

  await app.open(id)
  await expect(app.transcript).toContainText(/half an answer.*interrupted/is)
  await expect(page.getByText('typed meanwhile')).toBeVisible()
  await app.send('banana')
  await expect(app.transcript).toContainText('You said: banana')
  await expect(app.button('Send')).toBeVisible()
  await expect(app.transcript).not.toContainText('typed meanwhile')
  await app.button('Resume').click()
  await expect(app.transcript).toContainText(/You said: banana.*You said: typed meanwhile/s)
  const shown = await app.transcript.innerText()
  expect([
    shown.match(/You said: apple/g)?.length,
    shown.match(/half an answer/g)?.length,
    shown.match(/banana/g)?.length,
  ]).toEqual([1, 1, 2])
})

test("a terminal's run shows in the window, and the window's agent then knows that turn", async ({
  app,
  page,
  weft,
}) => {
  weft.writeSettings({ agents: { mine: scriptedAgent({ store: weft.home }) } })
  const { id } = await weft.run('--agent', 'mine', 'one')
  await app.open(id)
  await app.send('two')
  await expect(app.transcript).toContainText('You said: two')
  await expect(app.button('Stop')).toBeHidden()

  const go = join(weft.scratch, 'go')
  const runs = Promise.all([
    weft.run('--session', id, `three\n${script({ say: 'from the ' }, { say: 'terminal' }, { waitForFile: go })}`),
    ...['Alpha', 'Beta'].map((title) => weft.run('--agent', 'mine', title)),
  ])
  await expect(app.transcript).toContainText('from the terminal')
  for (const title of ['Alpha', 'Beta']) await expect(page.getByRole('navigation').getByText(title)).toBeVisible()
  writeFileSync(go, '')
  await runs

  await app.send(script({ report: 'context' }))
  await expect(app.transcript).toContainText('["one","two","three')
})
