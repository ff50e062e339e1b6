import { writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { Client } from '../../support/client.ts'
import { Repository } from '../../support/repository.ts'
import { script } from '../../support/scripted-agent.ts'
import { withAgent } from '../sessions/setup.ts'

test("a task stays in the list from its turn's start, and reads as ready only with its lines and its check", async () => {
  await using weft = withAgent()
  Repository.create(weft.project, { 'a.txt': 'a\n' })
  weft.writeSettings({ ...weft.settings, projects: { [weft.project]: { check: 'true', checkAfterTurn: 'run' } } })
  const client = await Client.start(weft)
  const session = await client.session('mine', weft.project, 'full')
  await session.send(script({ say: 'Waiting' }, { waitForFile: `${weft.home}/go` }, { write: 'b.txt', content: 'b\n' }))
  await session.says('Waiting')

  const next = client.call('tasks.watch', {}, ([task]) => task?.state !== 'working')
  writeFileSync(`${weft.home}/go`, '')
  expect(await next).toMatchObject([{ state: 'ready', next: 'commit', added: 1, check: { status: 'passed' } }])
})
