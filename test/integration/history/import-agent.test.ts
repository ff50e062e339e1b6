import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { script, scriptedAgent } from '../../support/scripted-agent.ts'
import { Weft } from '../../support/weft.ts'

/** A Weft that has never seen the three sessions in its agent's store, which lists two to a page. */
async function withEarlierSessions() {
  const weft = new Weft()
  const store = join(weft.scratch, 'store')
  const settings = {
    agents: { mine: scriptedAgent({ store }), broken: scriptedAgent({ store, failOn: ['session/load'] }) },
  }
  weft.writeSettings(settings)
  await Promise.all(
    ['walrus', 'heron', 'lynx'].map((animal) => weft.run('--agent', 'mine', `Tell me about the ${animal}`)),
  )
  for (const name of ['history.db', 'bindings.json']) rmSync(join(weft.data, name))
  return weft
}

const json = async (weft: Weft, ...args: string[]) =>
  JSON.parse((await weft.cli(['history', ...args, '--json'])).stdout)

test("an agent's own sessions are imported once, found by search and continued with their context", async () => {
  await using weft = await withEarlierSessions()
  const importAll = (agent: string) => weft.cli(['history', 'import', '--agent', agent])

  expect(await importAll('broken')).toMatchObject({ status: 1, stdout: expect.stringContaining('3 failed') })
  expect(await json(weft, 'list')).toEqual([])

  await Promise.all([importAll('mine'), importAll('mine')])
  await weft.run('--agent', 'mine', 'One that began here')
  expect((await importAll('mine')).stdout).toBe('Imported 0 of 4 sessions; 4 already here, 0 failed.\n')
  expect(await json(weft, 'list')).toHaveLength(4)

  const hits = await json(weft, 'search', 'heron')
  expect(hits).toMatchObject([{ snippet: 'You said: Tell me about the heron' }, { snippet: 'Tell me about the heron' }])
  const { answer } = await weft.run('--session', hits[0].sessionId, script({ report: 'context' }))
  expect(JSON.parse(answer)).toEqual(['Tell me about the heron'])
})
