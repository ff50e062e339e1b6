import { once } from 'node:events'
import { existsSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { descendantsOf } from '../support/processes.ts'
import { Repository } from '../support/repository.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { SshHost } from '../support/ssh-host.ts'
import { untilOutput } from '../support/weft.ts'
import { expect, test } from '../support/window.ts'

test('work on another machine goes on while the link is down, and the window misses nothing', async ({
  app,
  weft,
  page,
}) => {
  await using host = await SshHost.start(weft)
  const { far } = host
  far.writeSettings({ agents: { mine: scriptedAgent() }, projects: { [far.project]: { setup: '' } } })
  const project = Repository.create(far.project, { 'a.txt': 'a\n' })
  await using devServer = createServer((_, response) => response.end('The dev server'))
  await once(devServer.listen(0, '127.0.0.1'), 'listening')
  const { port } = devServer.address() as AddressInfo

  const remote = weft.start(['remote', 'workstation', far.project])
  remote.stderr.pipe(process.stderr, { end: false })
  const address = (await untilOutput(remote.stdout, /\n/)).trim()
  await page.goto(address)
  await expect(page).toHaveTitle('Weft on workstation')
  const dialog = page.getByRole('dialog', { name: 'New session' })
  await dialog.getByRole('radio', { name: 'mine' }).check()
  await dialog
    .getByRole('checkbox', { name: /worktree/i })
    .or(dialog.getByRole('switch', { name: /worktree/i }))
    .check()
  await dialog.getByRole('button', { name: 'Start' }).click()
  await expect(dialog).toBeHidden()

  const away = join(far.scratch, 'away')
  await app.send(
    script(
      { say: 'Before. ' },
      { waitForFile: away },
      { say: '{n} ', times: 300 },
      { run: 'touch made-there' },
      { say: `[Preview](http://localhost:${port}/)` },
    ),
  )
  await expect(app.transcript).toContainText('Before.')
  const token = new URL(address).searchParams.get('token')!
  expect(descendantsOf(process.pid).filter(({ command }) => command.includes(token))).toEqual([])

  host.unreachable = true
  process.kill(descendantsOf(remote.pid!)[0].pid, 'SIGKILL')
  await expect(page.getByText('Reconnecting to workstation…')).toBeVisible()
  writeFileSync(away, '')
  await expect(page.getByText('ssh could not reach workstation')).toBeVisible()
  await app.expectAccessible()
  host.unreachable = false

  await app.button('Allow').click()
  await expect(app.transcript).toContainText(`Before. ${Array.from({ length: 300 }, (_, n) => n + 1).join(' ')}`)
  const opened = page.context().waitForEvent('page')
  await app.transcript.getByRole('link', { name: 'Preview' }).click()
  const preview = await opened
  await expect(preview.getByText('The dev server')).toBeVisible()
  expect(new URL(preview.url()).port).not.toBe(String(port))
  await preview.close()
  await page.getByRole('button', { name: 'Tasks' }).click()
  await page.getByRole('row').getByRole('button', { name: 'Land', exact: true }).click()
  await expect(page.getByRole('region', { name: 'Done', exact: true })).toContainText('Landed')
  expect(project.git('ls-tree', '--name-only', 'main')).toBe('a.txt\nmade-there')
  expect(existsSync(join(weft.data, 'history.db'))).toBe(false)

  const exited = once(remote, 'exit')
  await app.button('On workstation').click()
  await page.getByRole('menuitem', { name: 'Stop Weft on this host…' }).click()
  await app.button('Stop Weft').click()
  expect(await exited).toEqual([0, null])
  await expect(page.getByText('Disconnected from workstation.')).toBeVisible()
  expect((await far.cli(['remote', '--stop'])).stdout).toContain('No Weft')
})
