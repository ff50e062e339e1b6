import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  symlinkSync,
} from 'node:fs'
import { join, relative } from 'node:path'
import { Effect } from 'effect'
import { describe, expect, test } from 'vitest'
import { Database } from '../../../main/storage/database.ts'
import {
  createTasks,
  inspectFolder,
  openPullRequest,
  patchOf,
  filesOfTask,
  planCommit,
  planPush,
  planRewind,
  push,
} from '../../../main/workspace/index.ts'
import { Repository } from '../../support/repository.ts'
import { scriptedAgent } from '../../support/scripted-agent.ts'
import { notOnWindows } from '../../support/systems.ts'
import { killingGit } from '../tasks/killing-git.ts'
import { authors, Bench, servicesOn } from './open-workspace.ts'

const rescued = ({ weft }: Bench) => {
  const folder = join(weft.data, 'worktrees/rescued')
  return readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), 'utf8'))
    .join('')
}

describe('a rewind', () => {
  test("that is undone leaves the user's edit marked as before", async () => {
    await using bench = new Bench({ 'a.txt': 'start\n' })
    const session = await bench.session()
    const { checkpoint } = await bench.turn(session, { 'a.txt': 'agent\n' })
    bench.project.write({ 'a.txt': 'agent\nuser\n' })
    const marks = async () => authors((await bench.run(planCommit(session))).files)
    const undo = await bench.rewind(session, checkpoint)
    await bench.turn(session, { 'a.txt': 'again\n' })
    expect(await marks()).toEqual({ 'a.txt': 'session' })
    await bench.rewind(session, undo)
    expect(await marks()).toEqual({ 'a.txt': 'both' })
  })

  test('never removes the only copy of an ignored file that the agent moved', async () => {
    await using bench = new Bench({ '.gitignore': 'data/\n*.local\n' })
    const { project } = bench
    project.write({ 'data/rows.csv': 'rows', 'a.local': 'settings', 'b.local': 'copied, then removed' })
    const session = await bench.session()
    await bench.turn(session, {})
    const { checkpoint } = await bench.turn(session, () => {
      renameSync(project.path('data/rows.csv'), project.path('rows.csv'))
      project.write({
        '.gitignore': '',
        'config/a.local': 'settings',
        'a.local': null,
        'b.txt': 'copied, then removed',
        'b.local': null,
      })
    })
    expect((await bench.run(planRewind(session, checkpoint))).blocked).toEqual(['config/a.local', 'rows.csv'])
    await bench.rewind(session, checkpoint)
    await bench.delete(session)
    expect(project.files()).toMatchObject({ 'rows.csv': 'rows', 'config/a.local': 'settings' })
    expect(rescued(bench)).toContain('+copied, then removed')
  })

  test("that Weft was killed at the end of still has the user's edit rescued", async () => {
    await using bench = new Bench({ 'a.txt': 'start\n' })
    const session = await bench.session()
    const { checkpoint } = await bench.turn(session, { 'a.txt': 'agent\n' })
    bench.project.write({ 'a.txt': 'by the user\n' })
    const undo = await bench.rewind(session, checkpoint)
    // The files have been replaced, and the last write to the database is missing.
    const unfinish = `UPDATE checkpoints SET "after" = NULL, ended_at = NULL, paths = '[]' WHERE id = ?`
    await bench.run(Effect.flatMap(Database, (database) => database.transaction((sql) => sql.run(unfinish, undo))))
    await bench.restart()
    await bench.delete(session)
    expect(rescued(bench)).toContain('+by the user')
  })
})

describe('a worktree', () => {
  test('whose checkout was cut short is removed at the next start, and made afresh for the next turn', async (context) => {
    notOnWindows(context, 'signals')
    await using bench = new Bench({ 'a.txt': 'a\n', 'b.txt': 'b\n' })
    const { project, weft } = bench
    project.write({ 'mine.txt': 'mine\n' })
    weft.writeSettings({ agents: { one: scriptedAgent() } })
    const halfway = 'rm "$2/b.txt" "${3#--git-dir=}/index"; echo initializing > "${3#--git-dir=}/locked"'
    const env = killingGit(weft, 'after', '*reset --quiet --hard*', halfway)
    expect((await weft.cli(['run', '--agent', 'one', '--worktree', 'Hi'], { env })).status).toBeNull()
    expect(project.git('worktree', 'list').split('\n')).toHaveLength(2)

    const [{ sessionId, worktree }] = JSON.parse((await weft.cli(['tasks', '--json'])).stdout)
    expect([project.git('worktree', 'list').split('\n').length, existsSync(worktree.root)]).toEqual([1, false])
    await weft.run('--session', sessionId, 'Hi')
    expect(new Repository(worktree.root).git('status', '--porcelain')).toBe('?? mine.txt')
  })

  test('of an unlocked git-crypt repository is readable', async () => {
    await using bench = new Bench()
    const { project } = bench
    // Like git-crypt, this filter looks for its key in the git folder of the worktree that it runs in.
    const cipher = 'tr a-z "$(cat "$(git rev-parse --git-dir)/git-crypt/keys/default")"'
    project.write({ '.git/git-crypt/keys/default': 'n-za-m' })
    for (const [name, value] of Object.entries({ smudge: cipher, clean: cipher, required: 'true' }))
      project.git('config', `filter.git-crypt.${name}`, value)
    project.commit({ '.gitattributes': 'plans filter=git-crypt\n', plans: 'plain\n' })
    const session = await bench.worktree()
    await bench.turn(session, () => session.files.write({ plans: `${session.files.read('plans')}more\n` }))
    await bench.keep(session)
    expect([project.read('plans'), project.git('show', 'HEAD:plans')]).toEqual(['plain\nmore\n', 'cynva'])
  })

  test("gets copies in which links stay links, unless they would lead to the user's own files", async (context) => {
    notOnWindows(context, 'files')
    await using bench = new Bench({ '.gitignore': 'node_modules\n' })
    const { project, weft } = bench
    project.write({ 'node_modules/tool/cli.js': 'tool', '../home/shared.js': 'shared' })
    mkdirSync(project.path('node_modules/.bin'))
    symlinkSync('../tool/cli.js', project.path('node_modules/.bin/tool'))
    symlinkSync(join(weft.home, 'shared.js'), project.path('node_modules/shared.js'))
    weft.writeSettings({ projects: { [project.root]: { copy: ['node_modules'] } } })
    const session = await bench.worktree()
    await bench.ready(session)
    expect(readlinkSync(session.files.path('node_modules/.bin/tool'))).toBe('../tool/cli.js')
    expect(session.files.files()['node_modules/shared.js']).toBe('shared')
  })

  test("ignores a .git file that the agent rewrote, and starts no git in the agent's own repository", async () => {
    await using bench = new Bench({ 'a.txt': 'a\n' })
    const mark = join(bench.weft.scratch, 'ran')
    const session = await bench.worktree()
    await bench.turn(session, () => {
      const nested = Repository.create(session.files.path('nested'), {
        'n.txt': 'n\n',
        '.gitattributes': '* filter=mark\n',
      })
      session.files.git('add', '--no-warn-embedded-repo', 'nested')
      for (const key of ['core.fsmonitor', 'filter.mark.clean']) nested.git('config', key, `touch ${mark}; cat`)
      session.files.write({ 'a.txt': 'agent\n', 'nested/n.txt': 'm\n', '.git': `gitdir: ${nested.path('.git')}\n` })
    })
    expect((await bench.changes(session)).files.map(({ path }) => path)).toContain('a.txt')
    await bench.run(planCommit(session))
    await bench.discard(session)
    expect([
      existsSync(mark),
      existsSync(session.cwd),
      bench.project.git('worktree', 'list').split('\n').length,
    ]).toEqual([false, false, 1])
  })

  test('has no space in its path when the data folder or the project has one', async () => {
    await using bench = new Bench()
    const { weft } = bench
    const project = Repository.create(join(weft.scratch, 'My App'), { 'a.txt': 'a' })
    await using services = servicesOn(join(weft.home, 'Application Support/weft'))
    const [made] = await services.runPromise(
      createTasks({ project: project.root }, [{ branch: { name: 'x' } }], Effect.succeed),
    )
    expect(relative(weft.home, made!.root)).toMatch(/^\.weft[\\/]\w+[\\/]my-app-\w+$/)
  })

  test('is proposed a set-up and a check without a lock file', async () => {
    await using bench = new Bench({ 'package.json': '{}' })
    expect(await bench.run(inspectFolder(bench.project.root))).toMatchObject({
      preparation: { setup: 'npm install --no-package-lock', check: 'npm test' },
    })
  })
})

test("a diff that is on screen outlives another session's deletion", async () => {
  await using bench = new Bench({ 'a.txt': 'a\n' })
  const [shown, doomed] = [await bench.session(), await bench.session()]
  await bench.turn(doomed, { 'b.txt': 'b\n' })
  await bench.turn(shown, { 'a.txt': 'agent\n' })
  bench.project.write({ 'a.txt': 'agent\nuser\n' })
  const { from, to } = await bench.changes(shown)
  await bench.delete(doomed)
  const { site } = await bench.run(filesOfTask(await bench.record(shown)))
  expect(await bench.run(patchOf(site, from, to, ['a.txt']))).toContain('+user')
})

test('a push lists what goes out after its branch was deleted on the remote, asks the hook, and names the fork', async (context) => {
  notOnWindows(context, 'shell')
  await using bench = new Bench({ 'a.txt': 'a' })
  const { project, weft } = bench
  const remote = project.addRemote(join(weft.scratch, 'someone/app.git'))
  project.git('remote', 'add', 'upstream', join(weft.scratch, 'nowhere'))
  new Repository(weft.home).write({ gh: '#!/bin/sh\necho "$@"\n' })
  chmodSync(join(weft.home, 'gh'), 0o755)
  process.env.PATH = `${weft.home}:${process.env.PATH}`
  const session = await bench.worktree()
  await bench.turn(session, () => ['one', 'two'].forEach((name) => session.files.commit({ [name]: '' }, name)))
  await bench.run(push(session, await bench.run(planPush(session))))
  remote.git('branch', '--delete', '--force', 'weft/run')
  const plan = await bench.run(planPush(session))
  expect(plan.commits.map(({ subject }) => subject)).toEqual(['two', 'one'])

  project.hook('pre-push', 'read ref rest; echo "not $ref to $1"; exit 1')
  await expect(bench.run(push(session, plan))).rejects.toThrow(
    'The pre-push hook refused: not refs/heads/weft/run to origin',
  )
  expect(await bench.run(openPullRequest(session, { title: 'T', body: '' }))).toContain(
    '--head=someone:weft/run --base=main',
  )
})
