import { expect, test } from 'vitest'
import { Database } from '../../../main/storage/database.ts'
import { Repository } from '../../support/repository.ts'
import { script, scriptedAgent } from '../../support/scripted-agent.ts'
import { Weft } from '../../support/weft.ts'
import { BlamedProject, edited, ran } from './blamed-project.ts'

test('weft blame names the call that wrote a line, whether an edit or a command, and explains what it cannot do', async () => {
  await using weft = new Weft({ agents: { mine: scriptedAgent() } })
  const project = Repository.create(weft.project, { 'a.txt': 'one\n', 'a.bin': 'a\0' })
  const steps = script({ think: 'Hm' }, { write: 'a.txt', content: 'one\ntwo\n' }, { run: 'expr 1 + 2 >> a.txt' })
  const { id } = await weft.run('--agent', 'mine', '--preset', 'full', `Count on\n${steps}`)
  project.git('mv', 'a.txt', 'b.txt')
  weft.writeFiles({ 'b.txt': 'one\r\n  two\r\n3\r\nmine\r\n' })

  const author = { sessionId: id, agent: 'mine', prompt: `Count on\n${steps}`, at: expect.any(Number) }
  const nobody = { sessionId: null, item: null, agent: null, prompt: null, at: null }
  const [all, one, beyond, binary, missing] = await Promise.all(
    [['b.txt', '--json'], ['b.txt:2'], ['b.txt:9'], ['a.bin'], ['a.txt']].map((args) => weft.cli(['blame', ...args])),
  )
  expect(JSON.parse(all!.stdout)).toEqual([
    { line: 1, ...nobody },
    { line: 2, item: 2, ...author },
    { line: 3, item: 3, ...author },
    { line: 4, ...nobody },
  ])
  expect(one!.stdout).toMatch(new RegExp(`^${id.slice(0, 8)} \\d{4}-.* mine: Count on.* 2    two\n\nSession ${id}`))
  expect(beyond).toMatchObject({ status: 1, stderr: expect.stringContaining('has no line 9. It has 4.') })
  expect(binary).toMatchObject({ status: 1, stderr: expect.stringContaining('not UTF-8 text') })
  expect(missing).toMatchObject({ status: 1, stderr: expect.stringContaining('does not exist') })
})

test('of runs that wrote the same line, the one that landed has it, and a discarded one never has the user’s', async () => {
  await using bench = new BlamedProject({ 'a.txt': 'one\n', 'b.txt': 'one\n' })
  const [winner, loser] = [await bench.worktree(), await bench.worktree()]
  await bench.writes(winner, { 'a.txt': 'one\nthe same line\n' })
  await bench.writes(loser, { 'a.txt': 'one\nthe same line\n', 'b.txt': 'one\ntyped by both\n' })
  expect(await bench.blame('a.txt', loser.cwd)).toEqual([null, loser.id])
  await bench.land(winner)
  expect(await bench.blame('a.txt')).toEqual([null, winner.id])

  await bench.discard(loser)
  bench.project.write({ 'b.txt': 'one\ntyped by both\n' })
  expect(await bench.blame('b.txt')).toEqual([null, null])
})

test('a line that only appeared during a turn is not the agent’s', async () => {
  await using bench = new BlamedProject({ 'a.txt': 'the first line\nthe second line\n', 'b.txt': 'one\n' })
  const { project } = bench
  const [mine, beside] = [await bench.session(), await bench.session()]

  // The user types while the agent only edits. Then the agent moves a line of the user's.
  await bench.agentTurn(
    mine,
    () => (project.write({ 'b.txt': 'one\nagent\nuser\n' }), edited('b.txt', 'one\n', 'one\nagent\n')),
  )
  await bench.writes(mine, { 'a.txt': 'the second line\nthe first line\n' })
  expect([await bench.blame('b.txt'), await bench.blame('a.txt')]).toEqual([
    [null, mine.id, null],
    [null, null],
  ])

  await bench.agentTurn(mine, async () => (await bench.writes(beside, { 'c.txt': 'either\n' }), ran('npm test')))
  expect(await bench.blame('c.txt')).toEqual([null])

  project.write({ 'd.txt': 'stashed by the user\n' })
  project.git('stash', '--quiet', '--include-untracked', '--', 'd.txt')
  await bench.agentTurn(mine, () => (project.git('stash', 'pop'), ran('git stash pop')))
  expect(await bench.blame('d.txt')).toEqual([null])
})

test('a copy of an agent’s file is the user’s, and a deleted session leaves nothing', async () => {
  await using bench = new BlamedProject({ 'a.txt': 'one\n' })
  const session = await bench.session()
  const text = 'the first line\nthe second line\nthe third line\n'
  await bench.writes(session, { 'new.txt': text })
  bench.project.write({ 'copy.txt': text })
  expect([await bench.blame('new.txt'), await bench.blame('copy.txt')]).toEqual([
    Array(3).fill(session.id),
    Array(3).fill(null),
  ])

  await bench.delete(session)
  const rows = 'SELECT 1 FROM written_files UNION ALL SELECT 1 FROM written_samples'
  expect(await bench.run(Database.use((database) => database.read((sql) => sql.all(rows))))).toEqual([])
})
