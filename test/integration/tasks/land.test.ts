import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { messageFor } from '../../../main/tasks/message.ts'
import { Repository } from '../../support/repository.ts'
import { lines, summary } from '../workspace/open-workspace.ts'
import { Day, KEEP_BOTH } from './day.ts'

describe('landing', () => {
  test("makes one commit of the task's own work, around the user's, also when the agent committed both", async () => {
    await using day = new Day(
      { 'shared.txt': lines(30), 'staged.txt': 'start\n', '.gitignore': 'local.json\n' },
      { copy: ['local.json'], check: 'test -f local.json' },
    )
    const { project } = day
    project.hook('commit-msg', 'printf "\nReviewed-by: hook\n" >> "$1"')
    project.write({ 'staged.txt': 'mine\n', 'shared.txt': lines(30, { 1: 'mine, staged' }), 'local.json': '{}' })
    project.git('add', '--all')
    project.write({ 'shared.txt': lines(30, { 1: 'mine, staged', 30: 'mine' }), 'notes.txt': 'mine\n' })
    const before = day.uncommitted()
    const session = await day.start(({ files }) => {
      files.write({ 'shared.txt': files.read('shared.txt').replace('line 15', 'agent') })
      files.git('add', '--force', '--all')
      files.git('commit', '--no-verify', '--message=Everything')
      files.write({ 'new.txt': 'agent\n' })
    })
    expect(await day.task(session)).toMatchObject({
      state: 'ready',
      next: 'land',
      added: 2,
      removed: 1,
      files: 2,
      target: 'main',
    })
    expect(summary((await day.changes(session)).files)).toEqual(['added new.txt', 'modified shared.txt'])

    expect(await day.land(session)).toMatchObject([{ landed: true }])
    expect(project.git('log', '--format=%an: %B', '-1')).toBe('Test User: Task 1\n\nReviewed-by: hook')
    expect(day.subjects()).toEqual(['Task 1', 'Start'])
    expect(project.git('log', '--all', '-p')).not.toMatch(/mine|\{\}/)
    expect(project.read('shared.txt')).toBe(lines(30, { 1: 'mine, staged', 15: 'agent', 30: 'mine' }))
    expect(day.uncommitted()).toEqual(before)
    expect([existsSync(session.cwd), project.git('branch')]).toEqual([false, '* main'])
    expect(await day.task(session)).toMatchObject({
      state: 'landed',
      added: 2,
      removed: 1,
      check: { status: 'passed' },
    })
    expect(summary((await day.changes(session)).files)).toEqual(['added new.txt', 'modified shared.txt'])

    await day.tasks((tasks) => tasks.undo(session.id))
    expect([day.subjects(), day.uncommitted()]).toEqual([['Start'], before])
    expect(await day.task(session)).toMatchObject({ state: 'ready', added: 2, removed: 1 })
    expect(await day.land(session, session)).toMatchObject([{ landed: true }])

    await day.turn(session, { 'more.txt': 'more\n' })
    expect(await day.task(session)).toMatchObject({ state: 'ready', added: 1, removed: 0 })
    await day.land(session)
    expect(day.subjects()).toEqual(['Do it', 'Task 1', 'Start'])
  })

  test('sends a conflict and a failing check to the agent, and the target holds only what passed', async () => {
    await using day = new Day(
      { 'list.txt': 'start\n' },
      { check: 'echo two defaults; ! { test -f a.default && test -f b.default; }' },
    )
    const first = await day.start({ 'list.txt': 'start\napple\n', 'a.default': '' }, 'Add the apple')
    const second = await day.start({ 'list.txt': 'start\nbanana\n', 'b.default': '' }, 'Add the banana')
    await day.task(first)
    expect((await day.task(second)).conflictsWith).toEqual([(await day.task(first)).id])

    day.onPrompt(`if grep -q '^>>>>>>> main' list.txt; then ${KEEP_BOTH}; else rm b.default; fi`)
    expect(await day.land(first, second)).toMatchObject([{ landed: true }, { landed: true }])
    expect(day.prompts()).toEqual([
      expect.stringMatching(/list\.txt[^]*> Add the apple/),
      expect.stringContaining('> two defaults'),
    ])
    expect(day.project.files()).toEqual({ 'list.txt': 'start\nbanana\napple\n', 'a.default': '' })
    expect(day.subjects()).toEqual(['Add the banana', 'Add the apple', 'Start'])
    expect(await day.task(second)).toMatchObject({ state: 'landed', added: 1, removed: 0, conflictsWith: [] })
  })

  test('starts over when the target moves during the check, and lands nothing that the check wrote', async () => {
    await using day = new Day({ 'a.txt': 'a\n', 'stamp.txt': 'old\n' })
    const { project, weft } = day
    const once = `test -f late.txt || (cd ${project.root} && echo late > late.txt && git add . && git commit -qm Late)`
    day.configure({ check: `${once}; echo new > stamp.txt; echo x > report.txt; ls >> ${weft.scratch}/seen` })
    const [result] = await day.land(await day.start({ 'a.txt': 'agent\n' }))
    expect(result).toMatchObject({ landed: true, notes: [expect.stringContaining('stamp.txt')] })
    expect(project.files()).toEqual({ 'a.txt': 'agent\n', 'late.txt': 'late\n', 'stamp.txt': 'old\n' })
    expect(readFileSync(join(weft.scratch, 'seen'), 'utf8').match(/a\.txt|late/g)).toEqual(['a.txt', 'a.txt', 'late'])
  })

  test('updates the worktree that has the target, signs, and can keep the commits', async () => {
    await using day = new Day({ 'a.txt': 'a\n' })
    const { project, weft } = day
    const key = join(weft.scratch, 'signing')
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key])
    const session = await day.start(({ files }) => files.commit({ 'a.txt': 'agent\n' }, 'Step one'))
    for (const pair of [
      ['gpg.format', 'ssh'],
      ['user.signingKey', key],
      ['commit.gpgSign', 'true'],
    ])
      project.git('config', ...pair)
    project.git('switch', '--quiet', '--create', 'other')
    const elsewhere = new Repository(join(weft.scratch, 'elsewhere'))
    project.git('worktree', 'add', '--quiet', elsewhere.root, 'main')

    await day.task(session)
    expect(await day.run(messageFor(await day.record(session)))).toBe('Step one')
    const [result] = await day.tasks((tasks) => tasks.land([session.id], { message: 'All of it', keepCommits: true }))
    expect(result?.message).toContain(elsewhere.root)
    expect([elsewhere.read('a.txt'), elsewhere.git('status', '--porcelain'), project.read('a.txt')]).toEqual([
      'agent\n',
      '',
      'a\n',
    ])
    expect([day.subjects(), day.subjects('main^2')]).toEqual([
      ['All of it', 'Start'],
      ['Step one', 'Start'],
    ])
    expect(project.git('cat-file', 'commit', 'main')).toContain('BEGIN SSH SIGNATURE')
  })

  test("checks without a new secret file, which does not land, and never commits on a branch of the user's", async () => {
    await using day = new Day({ 'a.txt': 'a\n' }, { check: '! test -e .env && test -f .npmrc' })
    const { project } = day
    project.git('branch', 'release')
    const session = await day.start(({ files }) => {
      files.git('switch', '--quiet', 'release')
      files.write({ '.env': 'KEY=made-up', '.npmrc': 'save-exact=true\n' })
    })
    expect(await day.land(session)).toMatchObject([{ landed: true, notes: [expect.stringContaining('find .env in')] }])
    expect([Object.keys(project.files()).sort(), day.subjects('release')]).toEqual([['.npmrc', 'a.txt'], ['Start']])
    expect(readFileSync(`${session.cwd}.leftovers/.env`, 'utf8')).toBe('KEY=made-up')
  })

  test.skipIf(process.platform === 'win32')(
    'confines the check and the hooks as it does the agent, and tells the user of a check that the sandbox stops',
    async () => {
      await using day = new Day({ 'a.txt': 'a\n' })
      const outside = join(day.weft.home, 'outside')
      const confined = { policy: { preset: 'auto' }, sandbox: 'on' }
      day.configure({ check: `touch ${outside}` }, confined)
      day.project.hook('pre-commit', `touch ${outside}-hook; echo formatted >> a.txt; git add a.txt`)
      await day.restart()
      const session = await day.start({ 'a.txt': 'agent\n' })
      expect((await day.land(session))[0]?.message).toContain('The sandbox stopped the check')
      expect([(await day.task(session)).next, day.prompts(), existsSync(outside)]).toEqual(['allow-check', [], false])

      day.configure({ check: `touch ${outside}`, checkOutside: true }, confined)
      await day.restart()
      expect(await day.land(session)).toMatchObject([{ landed: true }])
      expect([existsSync(outside), existsSync(`${outside}-hook`), day.project.read('a.txt')]).toEqual([
        true,
        false,
        'agent\nformatted\nformatted\n',
      ])
    },
  )

  test('tells the agent when the check failed without a repository that it made', async () => {
    await using day = new Day({ 'a.txt': 'a\n' }, { check: 'test -f app/main.js' })
    const session = await day.start(({ files }) => {
      files.write({ 'a.txt': 'agent\n' })
      Repository.create(files.path('app'), { 'main.js': '' })
    })
    day.onPrompt('rm -rf app/.git')
    expect(await day.land(session)).toMatchObject([{ landed: true }])
    expect([day.prompts(), day.project.git('ls-files')]).toEqual([
      [expect.stringContaining('without app/')],
      'a.txt\napp/main.js',
    ])
  })

  test('follows a submodule that the target moved, and refuses edits inside one', async () => {
    await using day = new Day({ 'a.txt': 'a\n' }, { check: 'grep -q two lib/version' })
    const { project } = day
    const library = Repository.create(join(day.weft.scratch, 'library'), { version: 'one\n' })
    project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.root, 'lib')
    project.commit({})
    const [outside, inside] = [
      await day.start({ 'a.txt': 'agent\n' }),
      await day.start({ 'b.txt': 'b\n', 'lib/version': 'edited\n' }),
    ]
    library.commit({ version: 'two\n' })
    new Repository(project.path('lib')).git('pull', '--quiet')
    project.commit({ 'a.txt': 'user\n' }, 'Move the submodule')

    day.onPrompt(`${KEEP_BOTH}; git add --all`)
    expect(await day.land(outside, inside)).toMatchObject([
      { landed: true, notes: [] },
      { message: expect.stringContaining('inside a submodule (lib/version)') },
    ])
    expect([project.git('show', '--format=', '--name-only'), project.git('status', '--porcelain')]).toEqual([
      'a.txt',
      '',
    ])
    expect([(await day.task(outside)).state, existsSync(outside.cwd)]).toEqual(['landed', false])
  })

  test('is undone by a checked revert once the target has moved on', async () => {
    await using day = new Day({ 'a.txt': 'a\n' }, { check: '! test -f needs-b || test -f b.txt' })
    const { project } = day
    const session = await day.start({ 'b.txt': 'b\n' })
    await day.land(session)
    project.commit({ 'needs-b': '' }, 'Use it')
    await expect(day.tasks((tasks) => tasks.undo(session.id))).rejects.toThrow('Without this work the check')
    expect([(await day.task(session)).state, day.subjects()[0]]).toEqual(['landed', 'Use it'])

    project.commit({ 'needs-b': null, 'c.txt': 'c\n' }, 'Go on')
    await day.tasks((tasks) => tasks.undo(session.id))
    expect([project.files(), day.subjects()[0]]).toEqual([{ 'a.txt': 'a\n', 'c.txt': 'c\n' }, 'Revert "Task 1"'])
    expect(await day.task(session)).toMatchObject({ state: 'ready', added: 1 })
  })

  test('runs the set-up again when the target brings a new lock file, and frees installed packages', async () => {
    const setup = 'mkdir -p node_modules; cp yarn.lock node_modules/installed'
    await using day = new Day(
      { 'yarn.lock': 'one', '.gitignore': 'node_modules\n' },
      { setup, check: 'cmp yarn.lock node_modules/installed' },
    )
    const session = await day.start({ 'a.txt': 'a\n', 'node_modules/extra/index.js': 'installed by the agent' })
    day.project.commit({ 'yarn.lock': 'two' })
    expect(await day.land(session)).toMatchObject([{ landed: true }])
    await day.restart()
    expect([day.prompts(), readdirSync(dirname(session.cwd))]).toEqual([[], []])
  })
})

describe('a Land that cannot finish says why, and loses nothing', () => {
  async function refused(day: Day, session: Awaited<ReturnType<Day['start']>>, reason: string | RegExp) {
    const before = [day.project.git('rev-parse', 'main'), day.project.files(), day.uncommitted()]
    const [result] = await day.land(session)
    expect(result?.landed).toBe(false)
    expect(result?.message).toMatch(reason)
    expect([day.project.git('rev-parse', 'main'), day.project.files(), day.uncommitted()]).toEqual(before)
    const task = await day.task(session)
    expect(task).toMatchObject({ state: 'ready', problem: { message: result?.message } })
    return task
  }

  test("with a refusing hook, the user's work in the way, or a rebase of the target", async () => {
    await using day = new Day({ 'a.txt': 'a\n', '.gitignore': '*.log\n' })
    const { project } = day
    const session = await day.start({
      'a.txt': 'agent\n',
      'new.txt': 'agent\n',
      '.gitignore': '',
      'run.log': 'agent\n',
    })
    project.hook('pre-commit', 'echo the linter objects; exit 1')
    await refused(day, session, 'The pre-commit hook refused: the linter objects')
    project.hook('pre-commit', 'true')

    project.write({ 'a.txt': 'mine\n', 'new.txt': 'mine\n', 'run.log': 'mine\n' })
    await refused(day, session, /in the way.*a\.txt, new\.txt, run\.log/)
    project.write({ 'new.txt': null, 'run.log': null })
    project.git('add', 'a.txt')
    project.write({ 'a.txt': 'a\n' })
    await refused(day, session, /in the way.*a\.txt/)
    project.git('reset', '--quiet', '--hard')

    project.git('update-index', '--skip-worktree', 'a.txt')
    project.write({ 'a.txt': 'mine, and hidden\n' })
    await refused(day, session, /in the way.*: a\.txt\. Git hides your changes/)
    project.git('update-index', '--no-skip-worktree', 'a.txt')
    project.write({ 'a.txt': 'a\n' })

    project.git('-c', 'sequence.editor=echo break >', 'rebase', '--interactive', 'HEAD')
    await refused(day, session, 'A rebase is under way on main')
    project.git('rebase', '--abort')
    expect(await day.land(session)).toMatchObject([{ landed: true }])
    expect(project.files()).toMatchObject({ 'a.txt': 'agent\n', 'new.txt': 'agent\n' })
  })

  test('on a detached head, until there is a branch', async () => {
    await using day = new Day({ 'a.txt': 'a\n' })
    day.project.git('switch', '--quiet', '--detach')
    const session = await day.start({ 'a.txt': 'agent\n' })
    expect(await refused(day, session, 'detached head')).toMatchObject({ target: null, added: 1 })
    expect(await day.tasks((tasks) => tasks.land([session.id], { target: 'main' }))).toMatchObject([{ landed: true }])
    expect([day.project.git('show', 'main:a.txt'), day.project.read('a.txt')]).toEqual(['agent', 'a\n'])
  })

  test('with a conflict that the agent leaves, which the user can resolve, and a check that keeps failing', async () => {
    await using day = new Day({ 'a.txt': 'a\n' }, { check: 'grep -q both a.txt' })
    const session = await day.start({ 'a.txt': 'agent\n' })
    day.project.commit({ 'a.txt': 'user\n' })
    expect(await day.task(session)).toMatchObject({ targetConflicts: ['a.txt'], behind: 1 })
    expect(await refused(day, session, 'could not resolve the conflict with main in a.txt')).toMatchObject({
      next: 'resolve',
    })
    const marked = '<<<<<<< this task\nagent\n=======\nuser\n>>>>>>> main\n'
    expect([session.files.read('a.txt'), session.files.git('status', '--porcelain')]).toEqual([marked, 'UU a.txt'])
    await day.tasks((tasks) => tasks.discard(session.id))
    await day.ready(session)
    expect(await day.task(session)).toMatchObject({ unresolved: ['a.txt'] })

    session.files.write({ 'a.txt': 'neither\n' })
    expect(await refused(day, session, 'still fails after 3 tries')).toMatchObject({ next: 'mend' })
    expect(day.prompts().filter((text) => text.includes('It failed'))).toHaveLength(3)
    session.files.write({ 'a.txt': 'both\n' })
    expect((await day.task(session)).check?.status).toBe('stale')
    expect(await day.land(session)).toMatchObject([{ landed: true }])
  })

  test("when the task builds on the user's uncommitted work, until that is committed", async () => {
    await using day = new Day({ 'a.txt': 'a\n' }, { check: '! test -f uses-helper || test -f helper.txt' })
    const { project } = day
    project.write({ 'a.txt': 'a\nmine\n', 'helper.txt': 'mine\n' })
    const editing = await day.start({ 'a.txt': 'a\nmine, improved\n' })
    const needing = await day.start({ 'uses-helper': '' })
    await refused(day, editing, 'builds on uncommitted work of yours in a.txt,')
    await refused(day, needing, /builds on uncommitted work of yours in .*helper\.txt/)
    expect([day.prompts(), needing.files.read('helper.txt')]).toEqual([[], 'mine\n'])

    project.commit({}, 'Mine')
    expect(await day.land(editing, needing)).toMatchObject([{ landed: true }, { landed: true }])
    expect(project.files()).toEqual({ 'a.txt': 'a\nmine, improved\n', 'helper.txt': 'mine\n', 'uses-helper': '' })
  })
})
