import { createHash, randomBytes } from 'node:crypto'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Sites } from '../../../main/workspace/sites.ts'
import { entriesIn } from '../../../main/workspace/snapshots/index-file.ts'
import { takeSnapshot } from '../../../main/workspace/snapshots/snapshot.ts'
import { inStore } from '../../../main/workspace/snapshots/store.ts'
import { Repository } from '../../support/repository.ts'
import { Weft } from '../../support/weft.ts'
import { Bench, summary } from './open-workspace.ts'

/** Enough files for the first snapshot to start from the user's index. */
const many = Object.fromEntries(
  Array.from({ length: 900 }, (_, n) => [`many/folder-${n % 30}/file-${n}.txt`, `${n}\n`]),
)

const siteOf = (bench: Bench) => bench.run(Sites.use((sites) => sites.inFolder(bench.project.root)))

/** Each file of a snapshot, with its blob. */
async function blobsIn(bench: Bench, snapshotId: string) {
  const { text } = await bench.run(inStore(await siteOf(bench), ['ls-tree', '-rz', snapshotId]))
  return Object.fromEntries([...text.matchAll(/(\w+)\t([^\0]+)\0/g)].map(([, id, path]) => [path, id]))
}

const snapshot = async (bench: Bench) => blobsIn(bench, await bench.run(takeSnapshot(await siteOf(bench))))

/** The same, from the bytes on disk of the files that the user's git does not ignore. */
function onDisk(project: Repository) {
  const visible = new Set(project.git('ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0'))
  const blob = (text: string) => createHash('sha1').update(`blob ${text.length}\0${text}`, 'latin1').digest('hex')
  return Object.fromEntries(
    Object.entries(project.files())
      .filter(([path]) => visible.has(path) && path !== '.env')
      .map(([path, content]) => [path, blob(content.replace(/^-> /, ''))]),
  )
}

const filesUnder = (folder: string) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))

const path = fc
  .array(fc.constantFrom('src', 'logs', 'build', 'é *', 'a.log'), { minLength: 1, maxLength: 3 })
  .map((names) => names.join('/'))

const actions: Record<string, (project: Repository, path: string, other: string) => unknown> = {
  write: (project, path, other) => project.write({ [path]: other }),
  writeLog: (project, path) => project.write({ [`${path}/b.log`]: 'text' }),
  makeFolder: (project, path) => fs.mkdirSync(project.path(path), { recursive: true }),
  remove: (project, path) => fs.rmSync(project.path(path), { recursive: true }),
  rename: (project, path, other) => fs.renameSync(project.path(path), project.path(other)),
  link: (project, path) => fs.symlinkSync('nowhere', project.path(path)),
  ignore: (project, path, other) => project.write({ [`${path}/.gitignore`]: other }),
  exclude: (project, path) => project.write({ '.git/info/exclude': path }),
  track: (project, path) => project.git('add', '--force', `:(literal)${path}`),
  untrack: (project, path) => project.git('rm', '-r', '--cached', '--force', `:(literal)${path}`),
}
const common = ['write', 'writeLog', 'makeFolder', 'remove', 'rename']
const step = fc.tuple(fc.constantFrom(...common, ...Object.keys(actions)), path, path)

test('a snapshot holds the files that git does not ignore, whatever happened since the last', async () => {
  const rounds = fc.array(fc.array(step, { minLength: 1, maxLength: 4 }), { minLength: 20, maxLength: 20 })
  for (const history of fc.sample(rounds, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 2),
  })) {
    await using bench = new Bench({ '.gitignore': '*.log\nbuild/\n', 'src/src/a.txt': 'a' })
    for (const steps of history) {
      for (const [action, path, other] of steps) {
        try {
          actions[action]!(bench.project, path, other)
        } catch {
          // Not every action is possible in every state.
        }
      }
      expect(await snapshot(bench), JSON.stringify(steps)).toEqual(onDisk(bench.project))
    }
  }
})

test.each(['packed', 'loose'])(
  "a first snapshot that starts from the user's index and %s objects has each file's very bytes, and outlives them",
  async (objects) => {
    await using bench = new Bench()
    const { project } = bench
    project.git('config', 'filter.rot.clean', 'tr a-z n-za-m')
    project.git('config', 'filter.rot.smudge', 'tr a-z n-za-m')
    project.commit({
      ...many,
      '.gitattributes': '*.rot filter=rot\n*.crlf text\n',
      '.env': 'KEY=made-up',
      'same-size.rot': 'plain\n',
      'lines.crlf': 'one\r\ntwo\r\n',
      'assumed.txt': 'before\n',
      'edited.txt': 'before\n',
      'removed.txt': 'gone\n',
    })
    if (objects === 'packed') project.git('gc', '--quiet')
    project.git('update-index', '--assume-unchanged', 'assumed.txt')
    project.write({ 'assumed.txt': 'after!\n', 'edited.txt': 'after!\n', 'removed.txt': null, 'new.txt': 'new\n' })
    project.git('add', '--intent-to-add', 'new.txt')
    const inGitFolder = () => filesUnder(project.path('.git')).map((file) => [file, fs.readFileSync(file, 'latin1')])
    const [gitBefore, before] = [inGitFolder(), project.files()]

    expect(await snapshot(bench)).toEqual(onDisk(project))
    const { store } = await siteOf(bench)
    expect(filesUnder(join(store, 'objects')).length, 'only the doubtful files were read').toBeLessThan(20)
    project.git('--git-dir', store, 'fsck', '--strict', '--no-dangling')
    const session = await bench.session()
    const turn = await bench.turn(session, { many: null, 'same-size.rot': null, 'lines.crlf': null })
    expect(inGitFolder()).toEqual(gitBefore)

    fs.rmSync(project.path('.git'), { recursive: true })
    Repository.create(project.root)
    await bench.delete(await bench.session())
    await bench.rewind(session, turn.checkpoint)
    expect(project.files()).toEqual(before)
  },
)

test.each([
  ['as they are stored', {}],
  ['converted', { '.gitattributes': '*.crlf eol=crlf\n', 'lines.crlf': 'one\r\n', '.env': 'KEY=made-up' }],
])("a new worktree's first snapshot has its very bytes when git checks files out %s", async (_, files) => {
  await using bench = new Bench({ ...many, ...files })
  const session = await bench.worktree({ base: 'main' })
  await bench.ready(session)
  const { snapshots } = (await bench.record(session)).worktree!
  expect(await blobsIn(bench, snapshots.start!)).toEqual(onDisk(session.files))

  // The file keeps its size, and most likely the second in which it was checked out.
  const turn = await bench.turn(session, { 'many/folder-0/file-0.txt': 'x\n' })
  expect(summary(turn.files)).toEqual(['modified many/folder-0/file-0.txt'])
})

test('an index is read as git reads it, in every version, and refused if it lacks some entries', async () => {
  await using weft = new Weft()
  const files = { a: '1', [`${'deep/'.repeat(40)}b`]: '22', 'e/f': '333', 'e/é.txt': '4444', later: '55555' }
  const project = Repository.create(weft.project, files)
  const read = () => entriesIn(fs.readFileSync(project.path('.git/index')))
  const expected = Object.entries(files).map(([path, text]) => ({
    path: Buffer.from(path).toString('latin1'),
    id: project.git('rev-parse', `:${path}`),
    size: text.length,
    isOrdinary: true,
  }))
  expect(read()).toEqual(expected)

  project.git('update-index', '--skip-worktree', 'e/f')
  expected[2]!.isOrdinary = false
  for (const version of ['3', '4']) {
    project.git('update-index', '--index-version', version)
    expect(read()).toEqual(expected)
  }

  project.git('update-index', '--split-index')
  expect(read).toThrow('extension link')
  project.git('update-index', '--no-split-index')
  project.git('sparse-checkout', 'set', '--cone', '--sparse-index', 'e')
  expect(read).toThrow('extension sdir')
})

test('the versions of a large file are stored as differences', async () => {
  await using bench = new Bench({ 'a.txt': 'a' })
  const session = await bench.session()
  const size = 3 * 2 ** 20
  bench.project.write({ 'data.bin': randomBytes(size) })
  const first = await bench.turn(session, {})
  for (let turn = 0; turn < 3; turn++)
    await bench.turn(session, () => fs.appendFileSync(bench.project.path('data.bin'), 'x\n'))
  await bench.restart()

  const { store } = await siteOf(bench)
  expect(filesUnder(store).reduce((sum, file) => sum + fs.statSync(file).size, 0)).toBeLessThan(size * 1.2)
  await bench.rewind(session, first.checkpoint)
  expect(fs.statSync(bench.project.path('data.bin')).size).toBe(size)
})

test("a turn takes its checkpoint while other work holds the project's store", async () => {
  await using bench = new Bench({ 'a.txt': 'a' })
  const [session, site] = [await bench.session(), await siteOf(bench)]
  const turn = Effect.promise(() => bench.turn(session, { 'a.txt': 'b' }))
  const { files } = await bench.run(Sites.use((sites) => sites.locked(site)(turn)))
  expect(summary(files)).toEqual(['modified a.txt'])
})

test('a turn whose checkpoint fails says so, and the next has one again once the cause is gone', async () => {
  await using bench = new Bench({ 'a.txt': 'a' })
  const session = await bench.session()
  await bench.turn(session, {})
  const { store } = await siteOf(bench)
  for (const index of filesUnder(store).filter((file) => file.endsWith('index'))) fs.writeFileSync(index, 'damaged')

  expect((await bench.turn(session, { 'a.txt': 'b' })).notices).toMatchObject([
    { title: 'This turn has no checkpoint' },
  ])
  expect(summary((await bench.turn(session, { 'a.txt': 'c' })).files)).toEqual(['modified a.txt'])
})
