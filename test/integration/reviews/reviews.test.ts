import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { Client } from '../../support/client.ts'
import { startMock } from '../../support/mock-model.ts'
import { Repository } from '../../support/repository.ts'
import { script, scriptedAgent } from '../../support/scripted-agent.ts'
import { Weft } from '../../support/weft.ts'

const agents = { one: scriptedAgent() }
const numbered = Array.from({ length: 30 }, (_, at) => `line ${at + 1}\n`).join('')

test('comments follow their lines through a rename, an update from the target and a sweep of the store', async () => {
  await using weft = new Weft({ agents, policy: { preset: 'full' } })
  const project = Repository.create(weft.project, { 'a.txt': numbered })
  const { id } = await weft.run('--agent', 'one', '--worktree', script({ run: 'echo last >> a.txt; echo b > b.txt' }))
  const other = await weft.run('--agent', 'one', script({ say: 'Hello' }))
  let client = await Client.start(weft)
  const taskId = (await client.call('tasks.watchOne', { id })).id
  const diff = () => client.call('tasks.changes', { id }).then(({ from, to }) => ({ taskId, from, to }))
  const placed = async () =>
    (await client.call('reviews.watch', await diff())).comments.map(
      ({ path, line, outdated }: any) => `${path}:${line}${outdated ? ' outdated' : ''}`,
    )
  const shown = await diff()
  for (const [path, line] of [
    ['a.txt', 20],
    ['a.txt', 25],
    ['b.txt', 1],
  ] as const) {
    await client.call('reviews.comment', {
      ...shown,
      id: `${path}${line}`,
      path,
      side: 'new',
      line,
      text: '',
      remark: 'Why?',
    })
  }

  project.commit({ 'a.txt': `above\n${numbered}` })
  await client.call('tasks.update', { id })
  expect(await placed()).toEqual(['a.txt:21', 'a.txt:26', 'b.txt:1'])

  await client.at(id).turn(script({ run: 'grep -v "line 25" a.txt | tail -n +4 > c.txt; rm a.txt b.txt' }))
  await client.call('sessions.delete', { sessionId: other.id })
  await client.server.stop()
  client = await Client.start(weft)
  expect(await placed()).toEqual(['c.txt:18', 'c.txt:22 outdated', 'b.txt:1 outdated'])
})

test('a reviewer that names no real line is told so, and a command waits for the review', async () => {
  await using weft = new Weft()
  const comment = (path: string, line: number) => ({
    calls: [{ name: 'comment_on_changes', args: { comments: [{ path, line, comment: 'Too short.' }] } }],
  })
  const steps = [
    comment('a.txt', 9),
    comment('../outside.txt', 1),
    comment('./a.txt', 1),
    comment('a.txt', 1),
    { text: 'Done.' },
  ]
  const mock = await startMock({ dir: weft.project, scripts: { review: steps } })
  Object.assign(weft.env, mock.env)
  const settings = { agents, models: { mock: mock.model }, policy: { preset: 'full' } }
  weft.writeSettings({ ...settings, projects: { [weft.project]: { reviewer: 'reviewer' } } })
  Repository.create(weft.project, { 'a.txt': 'a\n' })
  const { id } = await weft.run(
    '--agent',
    'one',
    '--worktree',
    `LAB:review\n${script({ write: 'a.txt', content: 'b\n' })}`,
  )
  await mock.close()

  const [noLine, noFile] = mock.requests.findLast(({ script }) => script)!.results
  expect(noLine).toContain('a.txt has lines 1 to 1, and no line 9')
  expect(noFile).toContain('the task has no file ../outside.txt')
  const client = await Client.start(weft)
  expect(await client.call('tasks.watchOne', { id })).toMatchObject({ state: 'ready', next: 'review', findings: 1 })

  await client.at(id).turn('A question, which changes nothing')
  expect((await client.call('tasks.watchOne', { id }, ({ state }) => state === 'ready')).reviews).toHaveLength(1)

  weft.writeSettings({ ...settings, projects: { [weft.project]: { reviewer: 'nobody' } } })
  await weft.run('--session', id, script({ write: 'a.txt', content: 'c\n' }))
  expect((await client.call('tasks.watchOne', { id })).problem.message).toMatch(/^The review by nobody failed/)
})

test('comments that the first release stored are kept', async () => {
  await using weft = new Weft()
  cpSync(join(import.meta.dirname, '../../fixtures/history/data-v1'), weft.data, { recursive: true })
  const comment = { path: 'a.txt', side: 'new', line: 2, text: 'two', remark: 'Why?' }
  {
    using old = new DatabaseSync(join(weft.data, 'history.db'))
    old
      .prepare(`INSERT INTO view_state SELECT id, 'comments', ? FROM sessions LIMIT 1`)
      .run(JSON.stringify({ version: 1, value: [comment, { ...comment, line: 3, remark: '' }] }))
  }
  await weft.cli(['tasks'])
  using migrated = new DatabaseSync(join(weft.data, 'history.db'))
  expect(migrated.prepare('SELECT * FROM review_comments').all()).toMatchObject([comment])
})
