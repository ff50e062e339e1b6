import { expect, test } from 'vitest'
import { Repository } from '../../support/repository.ts'
import { script, scriptedAgent } from '../../support/scripted-agent.ts'
import { jsonLines, Weft } from '../../support/weft.ts'

const agents = { one: { ...scriptedAgent(), env: { WHO: 'one' } }, two: { ...scriptedAgent(), env: { WHO: 'two' } } }
const both = ['run', '--json', '--agent', 'one', '--agent', 'two', '--worktree', '--preset', 'full']

test('weft run gives each agent a worktree, and proposes a set-up without running it', async () => {
  await using weft = new Weft({ agents })
  const project = Repository.create(weft.project, { 'a.txt': 'start\n', 'package-lock.json': '{}' })
  const { status, stdout, stderr } = await weft.cli([...both, `Add a name\n${script({ run: 'echo $WHO >> a.txt' })}`])
  expect(status).toBe(0)
  expect(stderr).toContain('"setup":"npm ci"')
  const folders = jsonLines(stdout)
    .filter(({ type }) => type === 'session')
    .map(({ cwd }) => new Repository(cwd))
  expect(folders.map((folder) => folder.read('a.txt'))).toEqual(['start\none\n', 'start\ntwo\n'])
  expect(folders[0]!.git('branch', '--show-current')).toMatch(/^weft\/[0-9a-f]{8}\/add-a-name.*-one$/)
  expect(project.git('status', '--porcelain')).toBe('')
  expect((await weft.cli(['history', 'search', 'a.txt', '--json'])).stdout).toContain('a.txt')
})

test('outside git the runs share the folder, can only read it, and are told why', async () => {
  await using weft = new Weft({ agents })
  weft.writeFiles({ 'a.txt': 'start' })
  const { stdout, stderr } = await weft.cli([
    ...both,
    script({ read: 'a.txt' }, { write: 'a.txt', content: 'changed' }),
  ])
  expect(stderr).toContain('is not in a git repository')
  expect(jsonLines(stdout).filter(({ type }) => type === 'tool-output-available')).toHaveLength(2)
  expect(new Repository(weft.project).read('a.txt')).toBe('start')
})

test('an unknown agent stops the fan-out before any worktree is made', async () => {
  await using weft = new Weft({ agents })
  const project = Repository.create(weft.project, { 'a.txt': 'a' })
  expect((await weft.cli(['run', '--agent', 'one', '--agent', 'nobody', '--worktree', 'Hi'])).stderr).toContain(
    'nobody',
  )
  expect(project.git('branch')).toBe('* main')
})
