import { existsSync, readdirSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { Effect } from 'effect'
import { describe, expect, test } from 'vitest'
import { savedWork, forkTask, inspectFolder, Sites, Worktrees } from '../../../main/workspace/index.ts'
import { Repository } from '../../support/repository.ts'
import { notOnWindows } from '../../support/systems.ts'
import { Bench, summary } from './open-workspace.ts'

describe('a new worktree', () => {
  test("starts from the user's present state, or from a chosen base", async () => {
    await using bench = new Bench({ 'a.txt': 'committed', 'b.txt': 'b', '.gitignore': 'out/\n' })
    const { project } = bench
    project.write({ 'a.txt': 'edited', 'b.txt': null, 'new é.txt': 'untracked', 'out/x': 'ignored' })
    project.git('checkout', '--quiet', '--detach')
    const status = project.git('status', '--porcelain')

    const present = await bench.worktree()
    await bench.ready(present)
    expect(present.files.files()).toEqual({ 'a.txt': 'edited', 'new é.txt': 'untracked', '.gitignore': 'out/\n' })
    expect(present.files.git('status', '--porcelain', '--branch')).toBe(`## weft/run\n${status}`)
    expect((await bench.changes(present)).files).toEqual([])

    const based = await bench.worktree({ base: 'main' })
    await bench.ready(based)
    expect(based.worktree?.branch).toBe('weft/run-2')
    expect(based.files.read('a.txt')).toBe('committed')
    expect(project.git('status', '--porcelain')).toBe(status)
  })

  test("gets the user's edits without the lock that other sessions' checkpoints wait for", async () => {
    await using bench = new Bench({ 'a.txt': 'committed' })
    bench.project.write({ 'a.txt': 'edited' })
    const session = await bench.worktree()
    const opening = Effect.promise(() => bench.ready(session))

    await bench.run(
      Sites.use((sites) => Effect.flatMap(sites.inFolder(bench.project.root), (site) => sites.locked(site)(opening))),
    )

    expect(session.files.read('a.txt')).toBe('edited')
  })

  test('is refused for a bad name or base, and leaves nothing behind', async () => {
    await using bench = new Bench({ 'a.txt': 'a' })
    await expect(bench.worktree({ branch: 'two words' })).rejects.toThrow('cannot name a branch')
    await expect(bench.worktree({ branch: 'Main', exact: true })).rejects.toThrow('exists already')
    await expect(bench.worktree({ branch: 'main/below', exact: true })).rejects.toThrow('main/below')
    await expect(bench.worktree({ base: '--help' })).rejects.toThrow('no branch, tag or commit')
    expect(bench.project.git('branch')).toBe('* main')
    expect(existsSync(join(bench.weft.data, 'worktrees'))).toBe(false)
  })

  test('works in a repository with no commits', async () => {
    await using bench = new Bench()
    bench.project.write({ 'draft.txt': 'draft' })
    const [session, other] = [await bench.worktree(), await bench.worktree()]
    await bench.ready(other)
    await bench.ready(session)
    expect(session.files.git('branch', '--show-current')).toBe('weft/run-2')
    await bench.turn(session, { 'more.txt': 'more' })
    await bench.keep(session)
    expect(bench.project.files()).toEqual({ 'draft.txt': 'draft', 'more.txt': 'more' })
    await bench.ready(session)
    expect(session.files.files()).toEqual(bench.project.files())
    expect(bench.project.git('for-each-ref')).toBe('')
  })

  test('puts a session that began in a subfolder there, with submodules as the user has them', async () => {
    await using bench = new Bench({ 'app/main.txt': 'main' })
    const { project } = bench
    const library = Repository.create(join(bench.weft.scratch, 'library'), { 'lib.txt': 'lib', 'edited.txt': 'before' })
    project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.root, 'app/vendor')
    project.commit({})
    rmSync(library.root, { recursive: true })
    project.write({ 'app/vendor/edited.txt': 'by the user' })

    const session = await bench.worktree({ project: project.path('app') })
    await bench.ready(session)
    expect(session.files.files()).toEqual({
      'main.txt': 'main',
      'vendor/lib.txt': 'lib',
      'vendor/edited.txt': 'by the user',
    })
    await bench.turn(session, { 'vendor/lib.txt': 'by the agent' })
    expect(await bench.keep(session)).toMatchObject({ applied: 1, notes: [] })
    expect(project.read('app/vendor/lib.txt')).toBe('by the agent')
    await bench.ready(session)
    expect(new Repository(session.files.path('vendor')).git('status', '--porcelain')).toBe(' M edited.txt\n M lib.txt')
  })

  test('can have the files of an earlier turn', async () => {
    await using bench = new Bench({ 'a.txt': 'start' })
    const source = await bench.worktree()
    const { item } = await bench.turn(source, { 'a.txt': 'first' })
    await bench.turn(source, { 'a.txt': 'second', 'b.txt': 'second' })
    const fork = await bench.sessionIn(await bench.run(forkTask(source, item + 3, 'fork')))
    await bench.turn(fork, { 'c.txt': 'fork' })
    await bench.keep(fork)
    expect(bench.project.files()).toEqual({ 'a.txt': 'first', 'c.txt': 'fork' })
  })
})

describe('set-up', () => {
  test('is proposed from the lock file and the ignored files, until the settings say otherwise', async () => {
    await using bench = new Bench({ '.gitignore': '.env*\n*.pem\n*.log\n', 'pnpm-lock.yaml': '', 'web/index.js': '' })
    const { project, weft } = bench
    project.write({ '.env': 'A=1', 'web/.env.local': 'B=2', 'key.pem': '', 'debug.log': '' })
    expect(await bench.run(inspectFolder(project.path('web')))).toMatchObject({
      settled: false,
      copyable: ['../.env', '../key.pem', '.env.local'],
      preparation: {
        copy: ['../.env', '.env.local'],
        setup: 'cd .. && pnpm install --frozen-lockfile',
        check: 'pnpm test',
      },
    })
    weft.writeSettings({ projects: { [project.root]: { setup: 'make' } } })
    expect(await bench.run(inspectFolder(project.root))).toMatchObject({
      settled: true,
      preparation: { copy: [], setup: 'make' },
    })
  })

  test("ends before the first turn, has no model keys, and is not counted as the session's work", async (context) => {
    notOnWindows(context, 'shell')
    await using bench = new Bench({ '.gitignore': '.env\n', lock: 'old' })
    const { project, weft } = bench
    process.env.ANTHROPIC_API_KEY = 'a-model-key-for-a-test'
    project.write({ '.env': 'A=1' })
    weft.writeSettings({
      projects: {
        [project.root]: { copy: ['.env', 'absent'], setup: 'echo "$(cat .env) $ANTHROPIC_API_KEY." > lock' },
      },
    })
    const session = await bench.worktree()
    await bench.turn(session, () => session.files.write({ 'seen.txt': session.files.read('lock') }))
    await bench.keep(session)
    expect(project.files()).toMatchObject({ lock: 'old', 'seen.txt': 'A=1 .\n' })
  })

  test('fails the turn with its output, and can be tried again or skipped', async (context) => {
    notOnWindows(context, 'shell')
    await using bench = new Bench({ 'a.txt': 'a' })
    const choose = (choices: object) => bench.weft.writeSettings({ projects: { [bench.project.root]: choices } })
    choose({ setup: 'echo no such package >&2; exit 3' })
    const [retried, skipped] = [await bench.worktree(), await bench.worktree()]
    await expect(bench.turn(retried, {})).rejects.toMatchObject({
      message: expect.stringContaining('status 3'),
      detail: 'no such package\n',
    })

    choose({ setup: 'sleep 600' })
    const waiting = bench.ready(skipped).catch((error: Error) => error.message)
    await expect.poll(async () => (await bench.record(skipped)).worktree?.setup).toBeDefined()
    const { worktree } = await bench.record(skipped)
    await bench.run(Worktrees.use((worktrees) => worktrees.ready(worktree!, { skipCommand: true })))
    expect(await waiting).toBe('The set-up was stopped.')

    choose({ copy: ['../home'] })
    await expect(bench.ready(retried)).rejects.toThrow('cannot be copied')
    choose({ setup: 'true' })
    await bench.ready(retried)
  })
})

describe('cleaning up', () => {
  test('loses nothing: edits, staged versions, commits and ignored files all come back, and set-up runs again', async (context) => {
    notOnWindows(context, 'shell')
    await using bench = new Bench({ '.gitignore': 'modules/\n*.log\n', 'a.txt': 'a\n' })
    const { project, weft } = bench
    weft.writeSettings({
      projects: { [project.root]: { setup: 'mkdir modules; echo made | tee modules/one > modules/two' } },
    })
    const session = await bench.worktree()
    const { files } = session
    await bench.turn(session, () => {
      files.git('checkout', '--quiet', '--detach')
      files.commit({ 'committed.txt': 'c' }, 'On a detached head')
      files.write({ 'a.txt': 'staged\n' })
      files.git('add', 'a.txt')
      files.write({
        'a.txt': 'edited\n',
        'new.txt': 'new',
        'results.log': 'hours of work',
        '.env': 'A=1',
        'modules/two': 'patched',
      })
    })
    const before = files.files()

    expect(await bench.discard(session)).toEqual([])
    expect(existsSync(session.cwd)).toBe(false)
    expect(project.git('worktree', 'list').split('\n')).toHaveLength(1)
    expect(Object.keys(new Repository(`${session.cwd}.leftovers`).files()).sort()).toEqual([
      '.env',
      'modules/two',
      'results.log',
    ])
    project.git('gc', '--quiet', '--prune=now')
    await bench.restart()
    expect(summary((await bench.changes(session)).files)).toEqual([
      'added committed.txt',
      'added new.txt',
      'modified a.txt',
    ])

    for (let round = 0; round < 2; round++) {
      await bench.ready(session)
      expect(files.files()).toEqual(before)
      expect(files.git('log', '-1', '--format=%s')).toBe('On a detached head')
      expect(files.git('show', ':a.txt')).toBe('staged')
      await bench.discard(session)
    }
  })

  test('removes a branch with no commits, and comes back beside one that the user has taken over', async () => {
    await using bench = new Bench({ 'a.txt': 'a' })
    const { project } = bench
    const [idle, busy] = [await bench.worktree({ branch: 'idle' }), await bench.worktree({ branch: 'busy' })]
    await bench.turn(busy, () => busy.files.commit({ 'a.txt': 'agent' }))
    await Promise.all([bench.discard(idle), bench.discard(busy)])
    expect(project.git('branch')).toBe('  busy\n* main')

    project.git('checkout', '--quiet', 'busy')
    project.commit({ 'a.txt': 'user' })
    await bench.ready(busy)
    expect(busy.files.git('status', '--porcelain', '--branch')).toBe('## busy-2')
    expect(busy.files.read('a.txt')).toBe('agent')
  })

  test('brings back a repository that was made inside, though its refs folder is empty', async () => {
    await using bench = new Bench({ 'a.txt': 'a' })
    const session = await bench.worktree()
    await bench.turn(session, () => Repository.create(session.files.path('lib'), { n: 'n' }).git('pack-refs', '--all'))
    const lib = new Repository(session.files.path('lib'))
    const head = lib.git('rev-parse', 'HEAD')
    await bench.discard(session)
    await bench.ready(session)
    expect(lib.git('rev-parse', 'HEAD')).toBe(head)
  })

  test('is put off while a merge is under way', async () => {
    await using bench = new Bench({ 'a.txt': 'a' })
    const session = await bench.worktree()
    await bench.ready(session)
    bench.project.commit({ 'b.txt': 'b' })
    session.files.git('merge', '--no-commit', '--no-ff', 'main')
    expect(await bench.discard(session)).toEqual([expect.stringContaining('a merge is under way')])
    expect(existsSync(session.cwd)).toBe(true)
  })

  test('by hand is made good from the last checkpoint', async () => {
    await using bench = new Bench({ 'a.txt': 'a' })
    const session = await bench.worktree()
    await bench.turn(session, { 'a.txt': 'agent' })
    rmSync(session.cwd, { recursive: true })
    await bench.ready(session)
    expect(session.files.read('a.txt')).toBe('agent')
  })

  test('after a session is deleted spares work that never landed', async () => {
    await using bench = new Bench({ 'a.txt': 'a\n' })
    const [idle, open, discarded] = [await bench.worktree(), await bench.worktree(), await bench.worktree()]
    await bench.ready(idle)
    await bench.turn(open, { 'a.txt': 'open\n' })
    await bench.turn(discarded, { 'a.txt': 'discarded\n', 'blob.bin': Buffer.from([0, 1]), '.env': 'A=1' })
    await bench.discard(discarded)
    for (const session of [idle, open, discarded]) await bench.delete(session)

    expect(existsSync(idle.cwd)).toBe(false)
    expect(open.files.read('a.txt')).toBe('open\n')
    const rescued = join(bench.weft.data, 'worktrees/rescued')
    const live = await bench.worktree()
    await bench.turn(live, { '.env': 'A=2' })
    await bench.discard(live)
    const saved = await bench.run(savedWork)
    expect(Object.fromEntries(saved.map(({ path, reason }) => [path, reason]))).toEqual({
      [open.cwd]: expect.stringContaining('never landed'),
      [`${discarded.cwd}.leftovers`]: expect.stringContaining('no checkpoint held'),
      [join(rescued, `${basename(discarded.cwd)}.patch`)]:
        `The work of a task that was never landed, kept or pushed, for ${bench.project.root}.`,
    })
    bench.project.git('apply', ...readdirSync(rescued).map((name) => join(rescued, name)))
    expect(bench.project.files()).toEqual({ 'a.txt': 'discarded\n', 'blob.bin': '\0\x01' })
  })
})
