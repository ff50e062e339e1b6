import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Client } from '../../support/client.ts'
import { Repository } from '../../support/repository.ts'
import { script } from '../../support/scripted-agent.ts'
import { withAgent } from './setup.ts'

/** A hook that says when it has begun, and ends when the test lets it. */
function slowHook(repository: Repository, name: string, folder: string) {
  const [begun, released] = [join(folder, `${name}.begun`), join(folder, `${name}.released`)]
  repository.hook(name, `touch ${begun}; until [ -e ${released} ]; do sleep 0.02; done`)
  return {
    begun: () => expect.poll(() => existsSync(begun)).toBe(true),
    release: () => new Repository(folder).write({ [`${name}.released`]: '' }),
  }
}

test('a commit finishes when its window closes and Weft is told to quit', async () => {
  await using weft = withAgent()
  const repository = Repository.create(weft.project, { 'a.txt': 'a\n' })
  const hook = slowHook(repository, 'post-commit', weft.home)
  const client = await Client.start(weft)
  const session = await client.session('mine', weft.project, 'full')
  await session.turn(script({ write: 'new.txt', content: 'new\n' }))
  const plan = await session.call('workspace.planCommit')
  session.call('workspace.commit', { ...plan, message: 'Add a file', paths: ['new.txt'] }).catch(() => {})
  await hook.begun()

  client.close()
  const quit = client.server.stop()
  // A Weft that did not wait for the commit would have quit by then.
  setTimeout(hook.release, 300)
  await quit
  expect(repository.git('log', '--format=%s', '-1')).toBe('Add a file')
  expect(repository.git('status', '--porcelain')).toBe('')
})

test('a fan-out whose window closes as it starts makes all its runs', async () => {
  await using weft = withAgent()
  const repository = Repository.create(weft.project, { 'a.txt': 'a\n' })
  const client = await Client.start(weft)
  const runs = Array.from({ length: 3 }, () => ({ agent: 'mine' }))
  client.call('runs.create', { folder: weft.project, runs, worktree: {} }).catch(() => {})
  // Messages are handled in order, so the fan-out has begun by this answer.
  await client.call('host.info')
  client.close()

  const roots = new Set<string>()
  const next = await Client.to(client.server)
  await next.call('sessions.list', {}, ({ changed }) => {
    for (const { worktree } of changed) roots.add(worktree.root)
    return roots.size === runs.length
  })
  const worktrees = () =>
    repository
      .git('worktree', 'list', '--porcelain')
      .match(/(?<=^worktree ).*/gm)!
      .slice(1)
  await expect.poll(() => new Set(worktrees())).toEqual(roots)
})

test('the files that a command changed are listed after a kill', async () => {
  await using weft = withAgent()
  Repository.create(weft.project, { 'a.txt': 'a\n' })
  const doomed = await Client.start(weft)
  const { id } = await doomed.session('mine', weft.project, 'full')
  await doomed.at(id).send(script({ run: 'echo b >> a.txt' }, { say: 'Changed' }, { hang: true }))
  await doomed.at(id).says('Changed')
  await doomed.server.stop('SIGKILL')

  const session = (await Client.start(weft)).at(id)
  await session.shows(/"type":"changes"/)
  const listed = (await session.items()).filter(({ type }) => type === 'changes')
  expect(listed).toMatchObject([{ files: [{ path: 'a.txt', added: 1 }] }])
  expect(await session.until('idle')).toMatchObject({ outcome: 'interrupted' })
})
