import { spawnSync } from 'node:child_process'
import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, statSync } from 'node:fs'
import { basename, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { planRewind } from '../../../main/workspace/index.ts'
import { PARTIAL } from '../../../main/workspace/snapshots/apply.ts'
import { notOnWindows } from '../../support/systems.ts'
import { authors, Bench, lines, type Session } from './open-workspace.ts'

describe('keeping a run', () => {
  test("applies exactly its changes, merged with the user's, and leaves the index alone", async (context) => {
    notOnWindows(context, 'files')
    await using bench = new Bench({
      'both.txt': lines(20),
      'moved.txt': lines(30),
      'gone.txt': 'x',
      'mine.txt': 'start',
    })
    const { project } = bench
    project.write({ 'mine.txt': 'staged', 'untracked.txt': 'mine' })
    project.git('add', 'mine.txt')
    chmodSync(project.path('both.txt'), 0o600)
    const session = await bench.worktree()
    await bench.turn(session, () => {
      session.files.write({
        'both.txt': lines(20, { 2: 'agent' }),
        'gone.txt': null,
        'nouveau fichier é.bin': Buffer.from([0, 200]),
      })
      renameSync(session.files.path('moved.txt'), session.files.path('renamed.txt'))
    })
    const check = await bench.check(session, 'echo checked | tee report.txt; exit 2')
    expect(check).toMatchObject({ output: 'checked\n', exitCode: 2 })
    project.write({
      'both.txt': lines(20, { 19: 'user' }),
      'moved.txt': lines(30, { 5: 'user' }),
      'untracked.txt': 'mine, later',
    })
    const before = project.files()

    const result = await bench.keep(session)
    expect(result).toMatchObject({ conflicts: [], notes: [expect.stringContaining('left out: report.txt')] })
    const kept = {
      'both.txt': lines(20, { 2: 'agent', 19: 'user' }),
      'renamed.txt': lines(30, { 5: 'user' }),
      'mine.txt': 'staged',
      'untracked.txt': 'mine, later',
      'nouveau fichier é.bin': '\0\xc8',
    }
    expect(project.files()).toEqual(kept)
    expect(statSync(project.path('both.txt')).mode & 0o777).toBe(0o600)
    expect(project.git('diff', '--cached', '--name-only')).toBe('mine.txt')
    expect(existsSync(session.cwd)).toBe(false)

    await bench.rewind(session, result.undo!)
    expect(project.files()).toEqual(before)
    await bench.keep(session)
    expect(project.files()).toEqual(kept)
  })

  test('a second time applies only what is new', async () => {
    await using bench = new Bench({ 'a.txt': 'start', 'b.txt': 'start' })
    const session = await bench.worktree()
    await bench.turn(session, { 'a.txt': 'first', 'b.txt': 'first' })
    await bench.keep(session)
    bench.project.write({ 'b.txt': 'polished by the user' })
    await bench.turn(session, { 'a.txt': 'second' })
    await bench.keep(session)
    expect(bench.project.files()).toEqual({ 'a.txt': 'second', 'b.txt': 'polished by the user' })
  })

  test('shows every conflict and applies nothing', async () => {
    const binary = (byte: number) => Buffer.from([0, byte])
    await using bench = new Bench({
      'text.txt': lines(3),
      'image.png': binary(1),
      'dropped.txt': 'a',
      'edited.txt': 'b',
      'clean.txt': 'c',
    })
    const { project } = bench
    const session = await bench.worktree()
    await bench.turn(session, {
      'text.txt': lines(3, { 2: 'agent' }),
      'image.png': binary(2),
      'dropped.txt': 'agent',
      'edited.txt': null,
      'clean.txt': 'agent',
      'new.txt': 'agent\n',
      'local.txt': 'agent',
      'place/file.txt': 'agent',
    })
    project.write({
      'text.txt': lines(3, { 2: 'user' }),
      'image.png': binary(3),
      'dropped.txt': null,
      'edited.txt': 'user',
      'new.txt': 'user\n',
      '.gitignore': 'local.txt\n',
      'local.txt': 'user',
      place: 'user',
    })
    const before = project.files()

    const { conflicts } = await bench.keep(session)
    expect(conflicts.map(({ path }) => path).sort()).toEqual([
      'dropped.txt',
      'edited.txt',
      'image.png',
      'local.txt',
      'new.txt',
      'place/file.txt',
      'text.txt',
    ])
    expect(conflicts.find(({ path }) => path === 'text.txt')?.excerpt).toBe(
      '<<<<<<< your folder\nuser\n=======\nagent\n>>>>>>> the session',
    )
    expect(project.files()).toEqual(before)
    expect(session.files.read('clean.txt')).toBe('agent')
  })

  test('says where the secret files that it does not apply are', async () => {
    await using bench = new Bench({ 'a.txt': 'a' })
    const session = await bench.worktree()
    await bench.turn(session, { 'a.txt': 'b', '.env': 'A=1' })
    expect((await bench.keep(session)).notes).toEqual([
      expect.stringContaining(`find .env in ${session.cwd}.leftovers`),
    ])
    expect(existsSync(`${session.cwd}.leftovers/.env`)).toBe(true)
  })

  test('applies changes to secret-looking files that git tracks, unless the user changed them too, and stores none', async () => {
    await using bench = new Bench({ 'a.txt': 'a', '.npmrc': 'hunter1', 'old.pem': 'hunter2', 'mine.pem': 'hunter3' })
    const { project } = bench
    const session = await bench.worktree()
    await bench.turn(session, () => {
      session.files.write({ 'a.txt': 'b', '.npmrc': 'hunter4' })
      session.files.git('mv', 'old.pem', 'new.pem')
    })
    project.write({ '.npmrc': 'user', 'mine.pem': 'user' })
    expect((await bench.keep(session)).conflicts).toEqual([{ path: '.npmrc', reason: expect.any(String) }])
    expect(project.read('a.txt')).toBe('a')

    project.write({ '.npmrc': 'hunter1' })
    expect((await bench.keep(session)).notes).toEqual([expect.stringContaining('.npmrc, old.pem, new.pem')])
    expect(project.files()).toEqual({ 'a.txt': 'b', '.npmrc': 'hunter4', 'new.pem': 'hunter2', 'mine.pem': 'user' })
    expect(bench.storedText()).not.toContain('hunter')
    expect(readdirSync(bench.weft.data, { recursive: true }).join()).not.toContain('/held')
  })

  test('loses nothing that the user wrote in the worktree while its set-up or a check ran', async (context) => {
    notOnWindows(context, 'shell')
    await using bench = new Bench({ 'a.txt': 'start\n', 'b.txt': 'start\n' })
    const { project, weft } = bench
    weft.writeSettings({ projects: { [project.root]: { setup: 'echo during the set-up > a.txt' } } })
    const session = await bench.worktree()
    await bench.turn(session, { 'c.txt': 'agent' })
    await bench.check(session, 'echo during the check | tee b.txt new.txt')
    expect(authors((await bench.changes(session)).files)).toEqual({ 'c.txt': 'session' })
    expect((await bench.keep(session)).notes).toEqual([expect.stringContaining('a.txt, b.txt, new.txt')])
    expect(project.files()).toEqual({ 'a.txt': 'start\n', 'b.txt': 'start\n', 'c.txt': 'agent' })

    await bench.delete(session)
    const rescued = join(weft.data, 'worktrees/rescued')
    project.git('apply', '--include=a.txt', '--include=new.txt', join(rescued, readdirSync(rescued)[0]!))
    expect(project.files()).toMatchObject({ 'a.txt': 'during the set-up\n', 'new.txt': 'during the check\n' })
  })

  test("and deleting it spares the user's uncommitted work, if only the worktree still had it", async () => {
    await using bench = new Bench({ 'a.txt': 'start\n' })
    const { project, weft } = bench
    project.write({ 'a.txt': 'mine\n', 'moved.txt': 'mine\n', 'staying.txt': 'mine\n' })
    const session = await bench.worktree()
    project.write({ 'a.txt': 'start\n', 'moved.txt': null })
    await bench.turn(session, { 'b.txt': 'agent' })
    await bench.keep(session)
    await bench.delete(session)
    project.git('apply', join(weft.data, 'worktrees/rescued', `${basename(session.cwd)}-yours.patch`))
    expect(project.files()).toMatchObject({ 'a.txt': 'mine\n', 'moved.txt': 'mine\n' })
  })

  test('takes back what it wrote when a later file cannot be written', async () => {
    await using bench = new Bench({ 'a.txt': 'start', 'z/locked.txt': 'start' })
    const session = await bench.worktree()
    await bench.turn(session, { 'a.txt': 'agent', 'z/locked.txt': 'agent' })
    // Unlike a read-only folder, this stops the superuser too.
    mkdirSync(bench.project.path(`z/${PARTIAL}`))
    await expect(bench.keep(session)).rejects.toThrow('No file was changed')
    expect(bench.project.files()).toEqual({ 'a.txt': 'start', 'z/locked.txt': 'start' })
  })
})

describe('a kill halfway', () => {
  const all = (content: string) => ({ 'a.txt': content, 'b.txt': content, 'c.txt': content, 'd.txt': content })
  function killDuring({ weft }: Bench, session: Session, request?: object) {
    const args = [join(import.meta.dirname, 'killed-process.ts'), JSON.stringify({ data: weft.data, session, request })]
    expect(spawnSync(process.execPath, args, { encoding: 'utf8' })).toMatchObject({ signal: 'SIGKILL' })
  }

  test('through a keep is undone at the next start, sparing a file that the user has edited since', async (context) => {
    notOnWindows(context, 'signals')
    await using bench = new Bench({ ...all('start'), 'gone.txt': 'start' })
    const { project } = bench
    const session = await bench.worktree()
    await bench.turn(session, { ...all('agent'), 'gone.txt': null })
    killDuring(bench, session)
    expect(project.files()).toMatchObject({ 'a.txt': 'agent', 'd.txt': 'start' })
    project.write({ 'b.txt': 'user' })

    await bench.restart()
    expect(project.files()).toEqual({ ...all('start'), 'b.txt': 'user', 'gone.txt': 'start' })
    project.write({ 'b.txt': 'start' })
    await bench.keep(session)
    expect(project.files()).toEqual(all('agent'))
  })

  test('through a rewind is undone by a Weft that is still running, before it does anything else', async (context) => {
    notOnWindows(context, 'signals')
    await using bench = new Bench(all('start'))
    const session = await bench.session()
    const { checkpoint } = await bench.turn(session, all('agent'))
    const plan = await bench.run(planRewind(session, checkpoint))
    killDuring(bench, session, { checkpoint, seen: plan.from, paths: Object.keys(all('')) })
    expect(bench.project.files()).toMatchObject({ 'a.txt': 'start', 'd.txt': 'agent' })

    await bench.run(planRewind(session, checkpoint))
    expect(bench.project.files()).toEqual(all('agent'))
    await bench.rewind(session, checkpoint)
    expect(bench.project.files()).toEqual(all('start'))
  })
})
