import { existsSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { describe, expect, test } from 'vitest'
import { pathsOf } from '../../../common/workspace.ts'
import { Journal, SessionStore } from '../../../main/history/index.ts'
import { compareRuns } from '../../../main/runs/compare.ts'
import { accountFor, handOff } from '../../../main/runs/hand-off.ts'
import { createRuns } from '../../../main/runs/index.ts'
import { Sessions } from '../../../main/sessions/index.ts'
import { draft } from '../../../main/tasks/draft.ts'
import { tellOfRewind } from '../../../main/tasks/index.ts'
import * as workspace from '../../../main/workspace/index.ts'
import { Repository } from '../../support/repository.ts'
import { script, scriptedAgent } from '../../support/scripted-agent.ts'
import { authors, lines, type Session, summary } from '../workspace/open-workspace.ts'
import { Day, KEEP_BOTH } from './day.ts'

async function follower(day: Day, source: Session, how: Partial<Parameters<typeof handOff>[1]>): Promise<Session> {
  const id = await day.run(handOff(source, { agent: 'helper', account: '', purpose: 'continue', ...how }))
  const record = await day.run(Effect.flatMap(SessionStore, (store) => store.get(id)))
  return { ...record, files: new Repository(record.cwd) }
}

describe("a task's own lines", () => {
  test('stay its own after a rebase in a terminal, and a merge there is seen', async () => {
    await using day = new Day({ 'log.txt': 'start\n' })
    const { project } = day
    const [first, second] = [
      await day.start({ 'log.txt': 'start\none\n' }),
      await day.start({ 'log.txt': 'start\ntwo\n' }),
    ]
    await day.keep(first)
    project.commit({}, 'First')
    second.files.commit({})
    expect(() => second.files.git('rebase', 'main')).toThrow()
    expect((await day.land(second))[0]?.message).toContain('A rebase is under way')
    second.files.write({ 'log.txt': 'start\none\ntwo\n' })
    second.files.git('add', '--all')
    second.files.git('-c', 'core.editor=true', 'rebase', '--continue')
    expect(await day.task(second)).toMatchObject({ added: 1, removed: 0, behind: 0, targetConflicts: [] })

    const { undo } = await day.keep(second)
    expect(project.read('log.txt')).toBe('start\none\ntwo\n')
    await day.tasks((tasks) => tasks.undo(second.id))
    expect([undo, project.git('status', '--porcelain'), await day.task(second)]).toMatchObject([
      expect.any(Number),
      '',
      { state: 'ready', added: 1 },
    ])
    project.git('merge', '--quiet', second.worktree!.branch)
    expect(await day.task(second)).toMatchObject({ state: 'landed', added: 1, landed: { undoable: false } })
    project.git('reset', '--quiet', '--hard', 'HEAD^')
    expect(await day.task(second)).toMatchObject({ state: 'ready', added: 1 })
  })

  test('leave out what a switch of branch brought, and what a check rewrote', async () => {
    await using day = new Day({ 'a.txt': 'a\n', 'lock.txt': 'old\n' })
    const { project } = day
    project.git('switch', '--quiet', '--create', 'other')
    project.commit({ 'other.txt': 'other\n', 'a.txt': 'a\nother\n' })
    project.git('switch', '--quiet', 'main')
    const switching = ({ files }: Session) => {
      files.git('switch', '--quiet', '--detach', 'other')
      files.write({ 'a.txt': 'agent\na\nother\n' })
    }
    const inWorktree = await day.start(switching)
    await day.check(inWorktree, 'echo new > lock.txt; echo checked >> a.txt')
    expect(await day.task(inWorktree)).toMatchObject({ files: 1, added: 1, check: { status: 'passed' } })
    expect((await day.changes(inWorktree)).files).toMatchObject([{ path: 'a.txt', added: 1, removed: 0 }])

    const inFolder = await day.session()
    const { files, notices } = await day.turn(inFolder, () => switching(inFolder))
    expect([files, notices]).toMatchObject([
      [{ path: 'a.txt', added: 1 }],
      [{ title: expect.stringContaining('was switched') }],
    ])
    expect((await day.changes(inFolder)).files).toMatchObject([{ path: 'a.txt', added: 1, removed: 0 }])
  })

  test('can be read whole, and taken back one hunk at a time', async () => {
    const latin1 = (text: string) => Buffer.from(text, 'latin1')
    await using day = new Day({ 'a.txt': latin1(lines(20, { 9: 'café' }).trimEnd()) })
    const edited = lines(20, { 2: 'two\nand a half', 9: 'café', 20: 'twenty' }).replace('line 5\n', '')
    const session = await day.start({ 'a.txt': latin1(edited), 'new.txt': 'new\n' })
    const revert = async (path: string, start?: number, count = 0) => {
      const { from, to } = await day.changes(session)
      return day.run(
        workspace.revert(await day.record(session), { from, to, path, lines: start ? { start, count } : undefined }),
      )
    }
    const shown = await day.changes(session)
    expect(await day.run(workspace.sidesOf(await day.record(session), { ...shown, path: 'new.txt' }))).toEqual({
      before: null,
      after: 'new\n',
    })

    await revert('a.txt', 6)
    await revert('a.txt', 21, 1)
    expect(session.files.files()['a.txt']).toBe(lines(20, { 2: 'two\nand a half', 9: 'café' }).trimEnd())
    await expect(day.run(workspace.revert(await day.record(session), { ...shown, path: 'a.txt' }))).rejects.toThrow(
      'has changed since',
    )
    const since = await day.run(workspace.changesOf(await day.record(session), shown.to))
    expect(summary(since.files)).toEqual(['modified a.txt'])
    await day.rewind(session, await revert('new.txt'))
    expect(session.files.read('new.txt')).toBe('new\n')
  })
})

describe('Keep', () => {
  test('resolves a conflict through the agent, with both sides in the file', async () => {
    await using day = new Day({ 'log.txt': 'start\n' })
    const session = await day.start({ 'log.txt': 'start\nagent\n' })
    day.project.git('switch', '--quiet', '--create', 'other')
    day.project.write({ 'log.txt': 'start\nuser\n' })
    day.onPrompt(KEEP_BOTH)
    expect((await day.tasks((tasks) => tasks.keep(session.id))).conflicts).toHaveLength(1)
    const result = await day.tasks((tasks) => tasks.keep(session.id, 'agent'))
    expect(result).toMatchObject({
      conflicts: [],
      notes: [expect.stringContaining('began on main, and is now in your folder on other')],
    })
    expect([day.project.read('log.txt'), day.subjects()]).toEqual(['start\nagent\nuser\n', ['Start']])
    expect(await day.task(session)).toMatchObject({ state: 'kept', added: 1, removed: 0 })
  })

  test("moves Commit, Push, Review and rewind to the user's folder", async () => {
    await using day = new Day({ 'a.txt': lines(9) })
    const { project } = day
    project.addRemote(join(day.weft.scratch, 'remote.git'))
    const session = await day.start({ 'a.txt': lines(9, { 1: 'first' }) })
    const { checkpoint } = await day.turn(session, { 'a.txt': lines(9, { 1: 'first', 9: 'second' }) })
    await day.keep(session)
    await day.rewind(session, checkpoint)
    expect(project.read('a.txt')).toBe(lines(9, { 1: 'first' }))

    expect(await day.run(accountFor(session, { review: true }))).toMatch(new RegExp(`in ${project.root}:[^]*\\+first`))
    const review = await follower(day, session, { purpose: 'review' })
    await day.run(Effect.flatMap(Sessions, (sessions) => sessions.idle(review.id)))
    expect(review.cwd).toBe(project.root)
    const { seen, files, branch } = await day.run(workspace.planCommit(session))
    expect([branch, authors(files)]).toEqual(['main', { 'a.txt': 'session' }])
    await day.run(workspace.commit(session, { message: 'Kept', seen, paths: files.flatMap(pathsOf) }))
    expect(await day.run(workspace.planPush(session))).toMatchObject({ branch: 'main', commits: [{ subject: 'Kept' }] })
    expect([(await day.task(session)).state, existsSync(session.cwd)]).toEqual(['kept', false])
  })
})

describe('sessions of one task', () => {
  test("share its whole work in the user's folder, and a hand-off hears of a rewind", async () => {
    await using day = new Day({ 'a.txt': 'a\n' })
    const first = await day.session({ agent: 'helper' })
    await day.turn(first, { 'one.txt': '1\n' })
    const { checkpoint } = await day.turn(first, { 'undone.txt': 'x\n' })
    await day.rewind(first, checkpoint)
    await day.run(tellOfRewind(first.id, 'Rewind', ['undone.txt']))
    expect(await day.run(Effect.flatMap(Journal, (journal) => journal.items(first.id)))).toMatchObject([
      { update: { title: 'Rewind' } },
    ])
    expect(await day.run(accountFor(first, {}))).toContain('went back to an earlier state: undone.txt')

    const second = await follower(day, first, {})
    expect(await day.run(accountFor(second, { review: true }))).toContain('one.txt (added)')
    await day.turn(second, { 'two.txt': '2\n' })
    day.project.write({ 'a.txt': 'mine\n' })
    expect(authors((await day.run(workspace.planCommit(second))).files)).toEqual({
      'a.txt': 'others',
      'one.txt': 'session',
      'two.txt': 'session',
    })
    expect(await day.task(first)).toMatchObject({ sessions: [first.id, second.id], added: 2, next: 'commit' })
    day.project.commit({})
    expect((await day.task(first)).state).toBe('landed')
  })

  test.each(['worktree', 'folder'])(
    'can be forked from a %s, with exactly the commit and files of one turn',
    async (place) => {
      await using day = new Day({ 'a.txt': 'a\n' })
      day.project.write({ 'mine.txt': 'mine\n' })
      const source = place === 'worktree' ? await day.worktree() : await day.session()
      const { item } = await day.turn(source, { 'one.txt': '1\n' })
      await day.turn(source, () => source.files.commit({ 'two.txt': '2\n' }, 'Second turn'))
      const fork = await follower(day, source, { purpose: 'fork', worktree: true, item })
      await day.turn(fork, { 'fork.txt': 'fork\n' })
      expect(fork.files.git('log', '--format=%s')).toBe('Start')
      expect(summary((await day.changes(fork)).files)).toEqual(['added fork.txt', 'added one.txt'])

      if (place === 'folder') day.project.git('reset', '--quiet', '--hard', 'HEAD^')
      await day.keep(fork)
      expect(
        Object.keys(day.project.files())
          .filter((name) => name !== 'mine.txt')
          .sort(),
      ).toEqual(['a.txt', 'fork.txt', 'one.txt'])
    },
  )

  test('can start a task from their files and take its work, with markers where they conflict', async () => {
    await using day = new Day({ 'a.txt': 'a\n' })
    const parent = await day.start({ 'a.txt': 'parent\n', 'b.txt': 'parent\n' })
    const child = await day.sessionIn(await day.run(workspace.branchOffTask(parent, 'child')))
    await day.turn(child, { 'a.txt': 'child\n', 'c.txt': 'child\n' })
    expect(await day.task(child)).toMatchObject({ parent: (await day.task(parent)).id, files: 2 })
    parent.files.write({ 'a.txt': 'parent, later\n' })

    expect(await day.run(workspace.takeTask(child.id, parent))).toEqual({
      paths: ['a.txt', 'c.txt'],
      conflicts: ['a.txt'],
    })
    expect(parent.files.read('a.txt')).toMatch(/^<{7} yours\nparent, later\n={7}\nchild\n>{7} task \w+\n$/)
    expect([await day.task(parent), await day.task(child)]).toMatchObject([
      { unresolved: ['a.txt'] },
      { state: 'kept', files: 2 },
    ])
    expect(summary((await day.changes(child)).files)).toEqual(['added c.txt', 'modified a.txt'])
  })
})

test('a fan-out checks each run by itself, Compare follows a hand-off, and a second Keep names the first', async () => {
  await using day = new Day({ 'a.txt': 'a\n' }, { check: 'test -f good' })
  const { sessions, group } = await day.run(
    createRuns({ folder: day.project.root, runs: [{ agent: 'helper' }, { agent: 'helper' }], worktree: {} }),
  )
  const service = await day.run(Sessions)
  const checks = sessions.map(async ({ id }, index) => {
    const turnId = await day.run(
      service.prompt(id, [{ type: 'text', text: script({ write: index ? 'bad' : 'good', content: '' }) }]),
    )
    return (await day.tasks((tasks) => tasks.settle(id, turnId))).check?.status
  })
  expect(await Promise.all(checks)).toEqual(['passed', 'failed'])

  const next = await follower(day, sessions[1] as Session, {})
  expect(await day.run(compareRuns(group!))).toMatchObject([
    { sessionId: sessions[0]!.id },
    { sessionId: next.id, turns: 1 },
  ])
  await day.tasks((tasks) => tasks.keep(sessions[0]!.id))
  expect((await day.tasks((tasks) => tasks.keep(next.id))).notes).toEqual([
    expect.stringContaining('also has the work of helper'),
  ])
})

test('the check can follow each turn and have its failure mended, and a folder outside git just has none', async () => {
  await using day = new Day({ 'a.txt': 'a\n' })
  const wishes = { check: 'test -f mended', checkAfterTurn: 'mend' }
  day.configure({}, { projects: { [day.project.root]: wishes, [day.weft.home]: wishes } })
  day.onPrompt('touch mended')
  const service = await day.run(Sessions)
  const after = async ({ id }: Session) => {
    const turnId = await day.run(service.prompt(id, [{ type: 'text', text: script({ write: 'b.txt', content: 'b' }) }]))
    return day.tasks((tasks) => tasks.settle(id, turnId))
  }
  expect(await after(await day.session({ agent: 'helper' }))).toMatchObject({ check: { status: 'passed' }, files: 2 })
  expect(await after(await day.session({ agent: 'helper', cwd: day.weft.home }))).toMatchObject({
    check: null,
    problem: undefined,
  })
})

test('a branch is named after the first prompt, and the agent drafts its commit message outside the conversation', async () => {
  await using day = new Day({ 'a.txt': 'a\n' })
  const log = join(day.weft.scratch, 'drafts')
  day.configure(
    {},
    { agents: { helper: scriptedAgent({ log, otherwise: [{ say: '```\nMend a\n\nIt was wrong.\n```' }] }) } },
  )
  const [record] = (await day.run(createRuns({ folder: day.project.root, runs: [{ agent: 'helper' }], worktree: {} })))
    .sessions
  const session = { ...record!, files: new Repository(record!.cwd) }
  await day.turn(session, { 'a.txt': 'mended\n' })
  expect(session.files.git('branch', '--show-current')).toBe(`weft/${(await day.task(session)).id}/do-it`)

  expect(await day.run(draft(await day.record(session), 'commit'))).toEqual({ title: 'Mend a', body: 'It was wrong.' })
  expect(readFileSync(log, 'utf8')).toContain('+mended')
  expect(await day.run(Effect.flatMap(SessionStore, (store) => store.recent(9)))).toHaveLength(1)
  await day.land(session)
  expect(day.project.git('log', '-1', '--format=%B')).toBe('Mend a\n\nIt was wrong.')
})

test('a repository that was moved is found again, with its tasks, checkpoints and settings', async () => {
  await using day = new Day({ 'a.txt': 'a\n' }, { check: 'false' })
  const [session, deleted] = [await day.start({ 'a.txt': 'agent\n' }), await day.start({ 'b.txt': 'agent\n' })]
  const { checkpoint } = await day.turn(session, { 'c.txt': 'later\n' })
  const moved = new Repository(join(day.weft.scratch, 'renamed'))
  renameSync(day.project.root, moved.root)
  expect((await day.task(session)).next).toBe('locate')
  await expect(day.changes(session)).rejects.toThrow('no longer at')
  await day.delete(deleted)
  expect(await day.run(workspace.savedWork)).toMatchObject([{ path: deleted.cwd }])

  const other = Repository.create(join(day.weft.scratch, 'other'), { 'z.txt': 'z' })
  await expect(day.run(workspace.relocate(await day.record(session), other.root))).rejects.toThrow(
    'is not the repository',
  )
  await day.run(workspace.relocate(await day.record(session), moved.root))
  await day.rewind(session, checkpoint)
  expect(await day.tasks((tasks) => tasks.check(session.id))).toMatchObject({ command: 'false', status: 'failed' })
  await day.keep(session)
  expect([moved.files(), (await day.task(session)).project]).toEqual([{ 'a.txt': 'agent\n' }, moved.root])
})
