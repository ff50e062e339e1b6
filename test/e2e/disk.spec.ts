import { randomBytes } from 'node:crypto'
import { chmodSync, existsSync, linkSync, readdirSync, symlinkSync } from 'node:fs'
import { Client } from '../support/client.ts'
import { Repository } from '../support/repository.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { expect, test } from '../support/window.ts'

const megabytes = (count: number) => randomBytes(count * 1e6)

test('Settings shows what takes the disk, clears caches and backups, and names leftovers before it deletes them', async ({
  app,
  weft,
  page,
}) => {
  weft.writeSettings({
    agents: { mine: scriptedAgent() },
    policy: { preset: 'full' },
    projects: { [weft.project]: { setup: '' } },
  })
  const project = Repository.create(weft.project, { '.gitignore': 'node_modules\n*.db\n' })
  await app.open()
  const client = await Client.to(app.server!)
  async function startTask(topic: string) {
    const request = { folder: weft.project, topic, runs: [{ agent: 'mine' }], worktree: {} }
    const [id] = (await client.call('runs.create', request)).sessionIds
    const { worktree } = await client.call('tasks.watchOne', { id }, (task) => task.worktree.phase === 'open')
    new Repository(worktree.root).write({ 'node_modules/package/index.js': megabytes(2), 'local.db': megabytes(1) })
    return { id, root: worktree.root as string }
  }
  const [open, finished] = [await startTask('Still at work'), await startTask('Try a migration')]
  await client.call('tasks.discard', { id: finished.id })

  const data = new Repository(weft.data)
  const cache = (name: string) => `caches/shop-0123abcd/${name}`
  data.write({
    [cache('go/pkg/mod/module.zip')]: megabytes(4),
    [cache('cargo/registry/crate')]: megabytes(1),
    'caches/.stashes/shop/stash': 'an agent’s work',
    'checkpoints/own.pack': megabytes(2),
    'history.db.backup-v1': megabytes(3),
    'worktrees/rescued/old.patch': 'Edits that a rewind replaced, for shop.\n',
  })
  chmodSync(data.path(cache('go/pkg/mod')), 0o555)
  project.write({ 'config.toml': 'mine', 'borrowed.pack': megabytes(5) })
  symlinkSync(project.path('config.toml'), data.path(cache('cargo/config.toml')))
  symlinkSync(project.root, data.path(cache('go/pkg/project')))
  linkSync(project.path('borrowed.pack'), data.path('checkpoints/borrowed.pack'))

  await app.button('Settings').click()
  await app.button('Disk').click()
  const kind = (name: string) => page.getByRole('group', { name, exact: true })
  await expect(kind('Worktrees').getByRole('listitem')).toHaveText([/^Still at work.*3 MB$/])
  // The finished task's packages are gone, and its other ignored file is not.
  const leftovers = kind('Leftovers and saved work').getByRole('listitem')
  await expect(leftovers).toHaveText([/^Try a migration.*1 MB$/, /^old\.patch Edits that a rewind replaced/])
  await expect(kind('Package caches').getByRole('listitem')).toHaveText([/^shop 5 MB$/])
  await expect(kind('Checkpoints')).toContainText(/2(\.\d)? MB/)
  await app.expectAccessible()

  await app.button('Clear the package caches').press('Enter')
  await expect(kind('Package caches').getByRole('listitem')).toHaveCount(0)
  expect(Object.keys(new Repository(data.path('caches')).files())).toEqual(
    expect.arrayContaining(['.stashes/shop/stash', 'shop-0123abcd/cargo/config.toml']),
  )
  expect(readdirSync(data.path(cache('go')))).toEqual([])
  expect(project.read('config.toml')).toBe('mine')

  const question = page.getByRole('alertdialog')
  await app.button('Clear the backups').click()
  await question.getByRole('button', { name: 'Delete' }).click()
  await expect(kind('Backups')).toContainText('0 B')

  await app.button('Delete what is left of Try a migration').click()
  await expect(question).toContainText(/Try a migration.*local\.db.*only copy.*\.leftovers/s)
  await question.getByRole('button', { name: 'Delete' }).click()
  await expect(leftovers).toHaveCount(1)
  expect(existsSync(`${finished.root}.leftovers`)).toBe(false)

  for (const path of [open.root, data.path('history.db'), data.path('caches/.stashes'), project.root]) {
    await expect(client.call('disk.clear', { paths: [path] })).rejects.toThrow('cannot be cleared')
  }
  const busy = await client.session('mine', weft.project)
  await busy.send(script({ say: 'Installing' }, { waitForFile: 'never' }))
  await busy.says('Installing')
  await expect(client.call('disk.clear', { paths: [data.path('caches/shop-0123abcd')] })).rejects.toThrow('is running')
  client.close()
})
