import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  truncateSync,
} from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { planRewind, rewind, Workspace } from '../../../main/workspace/index.ts'
import { Repository } from '../../support/repository.ts'
import { notOnWindows } from '../../support/systems.ts'
import { authors, Bench, lines, summary } from './open-workspace.ts'

describe('the changes of a turn', () => {
  test('are what happened on disk, with renames, binary files and awkward names, and a rewind takes all of it back', async (context) => {
    notOnWindows(context, 'files')
    await using bench = new Bench({
      'a.txt': lines(3),
      'old name.txt': lines(20),
      'gone.txt': 'x\n',
      'run.sh': 'true\n',
      swap: 'file\n',
      'dir/in.txt': 'in\n',
    })
    const { project } = bench
    const session = await bench.session()
    const before = project.files()
    const { files, checkpoint } = await bench.turn(session, () => {
      project.write({ 'a.txt': lines(3, { 2: 'two' }), 'gone.txt': null, swap: null, dir: null })
      project.write({ 'dé jà/*"vu".txt': 'new\n', 'image.png': Buffer.from([0, 255, 1]), 'swap/now.txt': 'folder\n' })
      renameSync(project.path('old name.txt'), project.path('née.txt'))
      chmodSync(project.path('run.sh'), 0o755)
      symlinkSync('swap', project.path('dir'))
    })
    expect(summary(files)).toEqual([
      'added dir',
      'added dé jà/*"vu".txt',
      'added image.png',
      'added swap/now.txt',
      'deleted dir/in.txt',
      'deleted gone.txt',
      'deleted swap',
      'modified a.txt',
      'modified run.sh',
      'renamed old name.txt > née.txt',
    ])
    expect(files.find(({ path }) => path === 'a.txt')).toMatchObject({
      added: 1,
      removed: 1,
      patch: expect.stringContaining('-line 2\n+two\n'),
    })
    expect(files.find(({ path }) => path === 'image.png')).toMatchObject({ binary: true })

    const after = project.files()
    const undo = await bench.rewind(session, checkpoint)
    expect(project.files()).toEqual(before)
    expect(project.git('status', '--porcelain')).toBe('')
    await bench.rewind(session, undo)
    expect(project.files()).toEqual(after)
    expect(statSync(project.path('run.sh')).mode & 0o100).toBe(0o100)
  })

  test('leave the repository untouched, run no hook or filter, and keep exact bytes', async () => {
    await using bench = new Bench({ 'a.txt': 'one\r\ntwo\n' })
    const { project, weft } = bench
    const mark = `touch ${weft.scratch}/ran`
    for (const hook of ['post-index-change', 'reference-transaction', 'fsmonitor']) project.hook(hook, mark)
    project.git('config', 'core.fsmonitor', project.path('.git/hooks/fsmonitor'))
    project.git('config', 'filter.mark.clean', `${mark}; cat`)
    project.write({ '.gitattributes': '* text=auto eol=lf filter=mark\n' })
    const gitFolder = () =>
      readdirSync(project.path('.git'), { recursive: true }).map(
        (name) => `${String(name)} ${statSync(project.path(`.git/${String(name)}`)).mtimeMs}`,
      )
    const untouched = gitFolder()

    const session = await bench.session()
    await bench.rewind(session, (await bench.turn(session, { 'a.txt': 'other' })).checkpoint)
    expect(project.read('a.txt')).toBe('one\r\ntwo\n')
    expect(gitFolder()).toEqual(untouched)
    expect(existsSync(join(weft.scratch, 'ran'))).toBe(false)
  })

  test('hold no ignored, secret or huge file, and a rewind leaves those alone even when they stop being ignored', async () => {
    await using bench = new Bench({ '.gitignore': '*.log\ndata/\n', 'a.txt': 'a\n' })
    const { project } = bench
    project.write({
      'logs/old.log': 'log',
      'data/rows.csv': 'rows',
      '.env': 'TOKEN=hunter2',
      'notes.txt': 'mine',
      'huge.bin': '',
    })
    truncateSync(project.path('huge.bin'), 60 * 2 ** 20)
    const session = await bench.session()
    const first = await bench.turn(session, {
      'a.txt': 'b\n',
      '.env': 'TOKEN=hunter3',
      'logs/README.md': 'about',
      'new.log': 'ignored words',
    })
    expect(summary(first.files)).toEqual(['added logs/README.md', 'modified a.txt'])
    expect(bench.storedText()).not.toMatch(/hunter|ignored words/)

    const second = await bench.turn(session, { '.gitignore': 'notes.txt\nnew.log\n', 'huge.bin': 'small now' })
    expect(summary(second.files)).toEqual(['modified .gitignore'])
    await bench.rewind(session, first.checkpoint)
    expect(project.files()).toMatchObject({
      'a.txt': 'a\n',
      '.env': 'TOKEN=hunter3',
      'logs/old.log': 'log',
      'data/rows.csv': 'rows',
      'notes.txt': 'mine',
      'huge.bin': 'small now',
    })
  })

  test('reach into submodules, and name files from the folder of a session that is not at the top', async () => {
    await using bench = new Bench({ 'top.txt': 'top\n', 'app/main.txt': 'main\n' })
    const library = Repository.create(join(bench.weft.scratch, 'library'), { 'lib.txt': 'lib\n' })
    bench.project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.root, 'app/vendor')
    const session = await bench.session({ cwd: bench.project.path('app') })
    const { files, checkpoint } = await bench.turn(session, {
      'main.txt': 'x\n',
      '../top.txt': 'y\n',
      'vendor/lib.txt': 'z\n',
    })
    expect(summary(files)).toEqual(['modified ../top.txt', 'modified main.txt', 'modified vendor/lib.txt'])
    await bench.rewind(session, checkpoint)
    expect(bench.project.read('app/vendor/lib.txt')).toBe('lib\n')
  })

  test('are not looked for outside git, in an ignored folder or in a home folder that is a repository', async () => {
    await using bench = new Bench({ '.gitignore': 'scratch/\n' })
    Repository.create(bench.weft.home)
    const folders = {
      'not in a git repository': join(bench.weft.scratch, 'plain'),
      ignored: bench.project.path('scratch'),
      'home folder': join(bench.weft.home, 'notes'),
    }
    for (const [reason, cwd] of Object.entries(folders)) {
      mkdirSync(cwd)
      const session = await bench.session({ cwd })
      expect(await bench.turn(session, { 'a.txt': 'a' })).toMatchObject({ files: [], notices: [] })
      await expect(bench.changes(session)).rejects.toThrow(reason)
    }
  })

  test('may be hundreds of files, of which a bounded number keep their patch', async () => {
    await using bench = new Bench({ 'a.txt': 'a' })
    const session = await bench.session()
    const many = Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`many/${n}.txt`, `file ${n}\n`]))
    const { files, checkpoint } = await bench.turn(session, many)
    expect([files.length, files.filter(({ patch }) => patch).length]).toEqual([600, 200])
    await bench.rewind(session, await bench.rewind(session, checkpoint))
    expect(bench.project.files()).toEqual({ 'a.txt': 'a', ...many })
  })

  test('may have more names than fit a command line on Windows', async () => {
    await using bench = new Bench({ 'a.txt': 'a' })
    const many = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`${'deep/'.repeat(40)}${n}.txt`, 'new\n']))
    const { files } = await bench.turn(await bench.session(), many)
    const withPatch = files.filter(({ patch }) => patch).map(({ path }) => path)
    expect([files.length, withPatch.length > 100, withPatch.join(' ').length < 30_000]).toEqual([200, true, true])
  })

  test('keep their patch when git quotes their name', async (context) => {
    notOnWindows(context, 'files')
    await using bench = new Bench({ 'a.txt': 'a' })
    const names = ['a\tb', 'a\nb', 'the "café"', 'a\\b']
    const { files } = await bench.turn(await bench.session(), Object.fromEntries(names.map((name) => [name, 'new\n'])))
    expect(files.map(({ patch }) => patch)).toEqual(names.map(() => expect.stringContaining('+new')))
  })

  test('give way to a notice when the checkpoint fails', async () => {
    await using bench = new Bench({ 'a.txt': 'a' })
    bench.project.write({ '.git/index': 'damaged' })
    const { notices } = await bench.turn(await bench.session(), { 'a.txt': 'b' })
    expect(notices).toMatchObject([
      { title: 'This turn has no checkpoint', description: expect.stringContaining('index') },
    ])
  })

  test('come with a warning, once, when another session changed the same file', async () => {
    await using bench = new Bench({ 'a.txt': 'a', 'b.txt': 'b' })
    const [first, second] = [await bench.session({ title: 'First' }), await bench.session()]
    await bench.turn(first, { 'a.txt': '1' })
    expect((await bench.turn(second, { 'b.txt': '2' })).notices).toEqual([])
    expect((await bench.turn(second, { 'a.txt': '3' })).notices).toMatchObject([
      {
        title: 'Another session has also changed a.txt',
        sessionId: first.id,
        description: expect.not.stringContaining('First'),
      },
    ])
    expect((await bench.turn(second, { 'a.txt': '4' })).notices).toEqual([])
    expect(authors((await bench.changes(first)).files)).toEqual({ 'a.txt': 'both' })
  })
})

describe('a rewind', () => {
  test('shows what the user and other sessions changed, overwrites nothing unseen, and can be undone', async () => {
    await using bench = new Bench({ 'own.txt': 'start', 'user.txt': 'start', 'other.txt': 'start' })
    const { project } = bench
    const session = await bench.session()
    const { checkpoint } = await bench.turn(session, { 'own.txt': 'agent', 'user.txt': 'agent', 'other.txt': 'agent' })
    project.write({ 'user.txt': 'user', 'unrelated.txt': 'user' })
    await bench.turn(await bench.session(), { 'other.txt': 'another session' })

    const stale = await bench.run(planRewind(session, checkpoint))
    expect(authors(stale.files)).toEqual({
      'own.txt': 'session',
      'user.txt': 'both',
      'other.txt': 'both',
      'unrelated.txt': 'others',
    })
    project.write({ 'user.txt': 'user, later' })
    const before = project.files()
    const paths = ['own.txt', 'user.txt', 'other.txt']
    await expect(bench.run(rewind(session, { checkpoint, seen: stale.from, paths }))).rejects.toThrow(
      'user.txt has changed since',
    )
    expect(project.files()).toEqual(before)

    const plan = await bench.run(planRewind(session, checkpoint))
    const { undo } = await bench.run(rewind(session, { checkpoint, seen: plan.from, paths }))
    expect(project.files()).toEqual({
      'own.txt': 'start',
      'user.txt': 'start',
      'other.txt': 'start',
      'unrelated.txt': 'user',
    })
    await bench.restart()
    await bench.rewind(session, undo)
    expect(project.files()).toEqual(before)
  })

  test('does not bring a file back over a folder with ignored files, or through a link', async () => {
    await using bench = new Bench({ '.gitignore': '*.log\nlinked\n', build: 'a file', 'kept.txt': 'a' })
    const { project, weft } = bench
    project.write({ 'linked/inner.txt': 'inner' })
    project.git('add', '--force', 'linked')
    const session = await bench.session()
    const { checkpoint } = await bench.turn(session, () => {
      project.write({ build: null, 'build/run.log': 'precious', linked: null, 'kept.txt': 'b' })
      symlinkSync(weft.home, project.path('linked'))
    })
    expect((await bench.run(planRewind(session, checkpoint))).blocked).toEqual(['build', 'linked/inner.txt'])
    await bench.rewind(session, checkpoint)
    expect(project.files()).toMatchObject({ 'build/run.log': 'precious', 'kept.txt': 'a' })
    expect(readdirSync(weft.home)).toEqual([])
  })

  test('is refused during a turn, and after a kill in one does not claim later changes for the agent alone', async () => {
    await using bench = new Bench({ 'a.txt': 'start' })
    const session = await bench.session()
    await bench.run(Workspace.use((service) => service.beforeTurn(session, { item: 0, text: 'Go' })))
    bench.project.write({ 'a.txt': 'changed' })
    await expect(bench.rewind(session, 1)).rejects.toThrow('still working')
    await bench.restart()
    expect(authors((await bench.run(planRewind(session, 1))).files)).toEqual({ 'a.txt': 'both' })
  })
})

test("deleting a session removes its checkpoints' text, but not another's, nor work that its rewind overwrote", async () => {
  await using bench = new Bench({ 'a.txt': 'start\n' })
  const [doomed, staying] = [await bench.session(), await bench.session()]
  const early = await bench.turn(staying, { 'b.txt': 'staying' })
  const { checkpoint } = await bench.turn(doomed, { 'passing.txt': 'a passing thought' })
  bench.project.write({ 'a.txt': 'by the user\n' })
  await bench.rewind(doomed, checkpoint)
  expect(bench.storedText()).toContain('a passing thought')

  await bench.delete(doomed)
  expect(bench.storedText()).not.toContain('a passing thought')
  const rescued = join(bench.weft.data, 'worktrees/rescued')
  expect(readFileSync(join(rescued, readdirSync(rescued)[0]!), 'utf8')).toContain('+by the user')
  await bench.rewind(staying, early.checkpoint)
  expect(bench.project.files()).toEqual({ 'a.txt': 'start\n' })
  await bench.delete(staying)
  expect(bench.storedText()).toBe('')
})
