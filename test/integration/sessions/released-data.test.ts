import { expect, onTestFinished, test } from 'vitest'
import { Client } from '../../support/client.ts'
import { startMock } from '../../support/mock-model.ts'
import { Repository } from '../../support/repository.ts'
import { Weft } from '../../support/weft.ts'
import { unpackWorkedV1 } from '../../support/worked-v1.ts'

test('a released data folder with a worktree, a queue, drafts, checkpoints and an audit log opens whole and continues', async () => {
  await using weft = new Weft()
  unpackWorkedV1(weft)
  const mock = await startMock({ dir: weft.project })
  onTestFinished(() => mock.close())
  Object.assign(weft.env, mock.env)
  weft.writeSettings({ models: { mock: mock.model } })
  const client = await Client.start(weft)
  const { changed } = await client.call('sessions.list')
  const titled = (start: string) => client.at(changed.find(({ title }: any) => title.startsWith(start)).id)
  const [session, fork] = [titled('Remember the quince'), titled('Fork: ')]

  const { cwd, outcome, activity } = await session.state()
  expect({ outcome, activity }).toEqual({ outcome: 'interrupted', activity: 'idle' })
  expect(await session.prompts()).toEqual(['Remember the quince. LAB:first', 'LAB:second', 'LAB:hang'])
  expect(await session.queue()).toEqual(['Queued first. LAB:hello (held)', 'Queued second. LAB:hello (held)'])
  expect(await session.call('view.read', { key: 'draft.text' })).toContain('A half-typed thought')
  expect(await session.call('view.read', { key: 'draft.attachments' })).toContain('shot.png')
  expect(
    await client.call('history.search', { query: 'half an answer', filter: {}, limit: 5 }, (hits) => hits.length),
  ).toMatchObject([{ session: { id: session.id } }])
  const audit = JSON.parse((await weft.cli(['policy', 'log', '--json'])).stdout)
  expect(JSON.stringify(audit)).toMatch(/first\.txt.*second\.txt|second\.txt.*first\.txt/)

  await session.call('sessions.resumeQueue')
  await session.state(({ queue, activity: now }) => queue.length === 0 && now === 'idle')
  expect((await session.prompts()).slice(3)).toEqual(['Queued first. LAB:hello', 'Queued second. LAB:hello'])
  const { raw } = mock.requests.findLast(({ script }) => script === 'hello')!
  expect(raw).toMatch(/Remember the quince.*Wrote second.txt.*cGl4ZWxz/)
  expect(raw).not.toContain('This is an account')

  await fork.turn('LAB:hello')
  expect(mock.requests.findLast(({ script }) => script === 'hello')!.raw).toMatch(/This is an account.*Wrote first.txt/)

  const worktree = new Repository(cwd)
  expect(worktree.files()).toEqual({ 'notes.txt': 'alpha\n', 'first.txt': 'one\n', 'second.txt': 'two\n' })
  const second = (await session.items()).filter(({ type }) => type === 'prompt')[1]
  const { id: checkpoint } = await session.call('workspace.checkpointAt', { item: second.index })
  const plan = await session.call('workspace.planRewind', { checkpoint })
  await session.call('workspace.rewind', { seen: plan.from, checkpoint, paths: ['second.txt'] })
  expect(Object.keys(worktree.files()).toSorted()).toEqual(['first.txt', 'notes.txt'])
})
