import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { shell } from '../support/mock-model.ts'
import { Repository } from '../support/repository.ts'
import { type SandboxLab, sandboxLab } from '../support/sandbox-lab.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { test as base, expect } from '../support/window.ts'

const test = base.extend<{ lab: SandboxLab }>({
  lab: async ({}, use) => {
    await using lab = await sandboxLab({
      'test.js': "console.log('characters:', require('fs').readFileSync('.env').length)",
    })
    await use(lab)
  },
  weft: ({ lab }, use) => use(lab.weft),
})

test('what a person allows works: a hidden file, a host, and a push that needs a key', async ({ app, page, lab }) => {
  await page.setViewportSize({ width: 900, height: 600 })
  const { weft, mock, repository, home } = lab
  const remote = new Repository(join(weft.scratch, 'remote'))
  mkdirSync(remote.root)
  remote.git('init', '--quiet', '--bare')
  // Stands in for ssh: it reaches the remote only if it can read the key.
  home.write({ 'ssh.sh': 'grep -q PRIVATE ~/.ssh/id_ed25519 && exec sh -c "$2"\n' })
  repository.git('config', 'core.sshCommand', `sh ${home.path('ssh.sh')}`)
  repository.git('config', 'ssh.variant', 'simple')
  repository.git('remote', 'add', 'origin', `somewhere:${remote.root}`)
  const service = await lab.serve((_, response) => response.end('rows=' + 3))
  const outside = { command: 'git push origin main', reason: 'The key is hidden.' }
  Object.assign(mock.scripts, {
    hello: [shell('cat package.json'), { text: 'Hello.' }],
    tests: [shell('node test.js'), { text: 'The tests cannot start.' }],
    host: [shell(`curl -s --noproxy '' http://127.0.0.1:${service.port}/`), { text: 'Fetched.' }],
    push: [shell(outside.command), { calls: [{ name: 'run_outside_sandbox', args: outside }] }, { text: 'Pushed.' }],
  })
  const lastResult = () => mock.requests.findLast((request) => request.script)!.results.at(-1)
  const card = page.getByRole('group', { name: /^Approval:/ })

  await app.open()
  await app.newSession('Coder', weft.project)
  await app.send('LAB:hello')
  await expect(app.button('What this session can touch: Secrets hidden')).toBeVisible()
  await app.button('Allow').click()
  await expect(app.transcript).toContainText('Hello.')
  await app.button('Use Auto').click()
  await expect(app.button('Use Auto')).toBeHidden()

  await app.send('LAB:tests')
  await expect(app.transcript).toContainText('The sandbox hides .env')
  await expect(app.transcript).toContainText('The tests cannot start.')
  await app.button('What this session can touch: Sandboxed').click()
  await expect(page.getByRole('dialog')).toContainText(/Hidden.*\.env.*Writes.*this folder.*Any other host asks/)
  await app.expectAccessible()
  await page.keyboard.press('Escape')
  // The retry names no script, so the model goes on with this one from its second step.
  mock.scripts.tests = [shell('node test.js'), shell('node test.js'), { text: 'They pass.' }]
  await app.button('Allow and retry').click()
  await expect(app.transcript).toContainText('They pass.')
  await expect(app.transcript).toContainText('Now allowed')
  expect(lastResult()).toContain('characters: 18')

  await app.send('LAB:host')
  await expect(card).toContainText(`Coder wants to connect to 127.0.0.1:${service.port}`)
  await app.button('With a note…').click()
  await expect(page.getByRole('textbox', { name: 'Note to the agent' })).toBeFocused()
  await page.keyboard.type('Wait for the backup.\n')
  await expect.poll(() => mock.requests.at(-1)!.prompts.join()).toContain('Wait for the backup.')
  await expect(app.button('Stop')).toBeHidden()
  await app.send('LAB:host')
  await expect(card).toBeVisible()
  expect(service.seen).toEqual([])
  await app.button('For this session').click()
  await expect.poll(lastResult).toContain('rows=3')
  await expect(app.button('Stop')).toBeHidden()

  await app.send('LAB:push')
  await expect(card).toContainText(/outside the sandbox.*git push origin main.*The key is hidden/)
  expect(remote.git('branch')).toBe('')
  await app.button('Allow').click()
  await expect(app.transcript).toContainText(/Outside the sandbox.*Pushed/)
  expect(remote.git('rev-parse', 'main')).toBe(repository.git('rev-parse', 'main'))
  expect(await lab.approvals()).toEqual([
    outside.command,
    ...Array(2).fill(`127.0.0.1:${service.port}`),
    'cat package.json',
  ])
  expect(lab.leaks()).toEqual([])

  await page.goto(`${app.server!.url}#/settings/permissions`)
  await expect(page.getByRole('listitem').filter({ hasText: 'secrets/**' })).toContainText('Enforced')
})

test('without a sandbox, an outside agent among secrets waits for one choice, and is marked', async ({
  app,
  page,
  lab,
}) => {
  test.skip(process.platform !== 'linux')
  const { weft } = lab
  const bin = join(weft.scratch, 'bin')
  mkdirSync(bin)
  writeFileSync(join(bin, 'bwrap'), '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2\nexit 1\n', {
    mode: 0o755,
  })
  weft.env.PATH = `${bin}:${weft.env.PATH}`
  lab.configure({ agents: { mine: scriptedAgent() } })

  await app.open()
  await app.newSession('mine', weft.project)
  await app.send(script({ write: 'made.txt', content: '', ask: false }))
  await expect(page.getByText(/mine could read .* because there is no sandbox/)).toBeVisible()
  await expect(app.composer).not.toBeEmpty()
  await app.button('Go on without a sandbox').click()
  await expect(app.button('Go on without a sandbox')).toBeHidden()
  await app.button('Send').click()
  await expect.poll(() => existsSync(join(weft.project, 'made.txt'))).toBe(true)
  expect(JSON.parse(readFileSync(join(weft.data, 'settings.json'), 'utf8')).sandbox).toBe('if-available')

  await app.button('What this session can touch: Unconfined').click()
  await expect(app.button('Copy the command')).toBeVisible()
  await page.goto(`${app.server!.url}#/settings/permissions`)
  await expect(page.getByRole('listitem').filter({ hasText: 'secrets/**' })).toContainText('Only logged')
})
