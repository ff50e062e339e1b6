import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { commit, commitPatch, openPullRequest, planCommit, planPush, push } from '../../../main/workspace/index.ts'
import { notOnWindows } from '../../support/systems.ts'
import { authors, Bench, type Session } from './open-workspace.ts'

async function commitOwn(bench: Bench, session: Session) {
  const { seen, files } = await bench.run(planCommit(session))
  const paths = files.filter(({ author }) => author === 'session').map(({ path }) => path)
  return bench.run(commit(session, { message: '--Do it', seen, paths }))
}

describe('a commit', () => {
  test('takes a file that has become a folder, and the reverse', async () => {
    await using bench = new Bench({ config: 'a', 'lib/one': 'b' })
    const session = await bench.session()
    await bench.turn(session, () => {
      session.files.write({ config: null, lib: null })
      session.files.write({ 'config/main': 'c', lib: 'd' })
    })
    await commitOwn(bench, session)
    expect(session.files.git('ls-tree', '-r', '--name-only', 'HEAD')).toBe('config/main\nlib')
    expect(session.files.git('status', '--porcelain')).toBe('')
  })

  test("tells the session's work from the user's, and uses the user's hooks and identity", async () => {
    await using bench = new Bench({
      'own.txt': 'a\n',
      'mixed.txt': 'a\n',
      'mine.txt': 'a\n',
      'gone.txt': 'a\n',
      '.gitattributes': 'own.txt eol=crlf\n',
    })
    const { project, weft } = bench
    project.hook('commit-msg', 'printf "\nChecked\n" >> "$1"')
    project.write({ 'own.txt': 'a\r\n', 'mixed.txt': 'user\n', 'mine.txt': 'user\n', 'n1.txt': 'user', '.env': 'A=1' })
    weft.writeSettings({ projects: { [project.root]: { copy: ['.env'] } } })
    const session = await bench.worktree()
    await bench.turn(session, {
      'own.txt': 'b\r\n',
      'mixed.txt': 'user\nagent\n',
      'n[1].txt': 'agent\n',
      'gone.txt': null,
    })
    await bench.turn(session, { 'own.txt': 'c\r\n' })
    session.files.git('add', 'mine.txt')

    expect(authors((await bench.run(planCommit(session))).files)).toEqual({
      'own.txt': 'session',
      'n[1].txt': 'session',
      'gone.txt': 'session',
      'mixed.txt': 'both',
      'mine.txt': 'others',
      'n1.txt': 'others',
      '.env': 'others',
    })
    expect(await bench.run(commitPatch(session, 'mixed.txt'))).toContain('+user\n+agent')
    expect(await bench.run(commitPatch(session, 'n[1].txt'))).toContain('+agent')
    await commitOwn(bench, session)
    expect(session.files.git('show', '--name-status', '--format=%an: %B')).toBe(
      'Test User: --Do it\n\nChecked\n\n\nD\tgone.txt\nA\tn[1].txt\nM\town.txt',
    )
    expect(session.files.git('diff', '--cached', '--name-only')).toBe('mine.txt')
  })

  test("takes no file for the user's work that differs from a checkout in line endings or a filter alone", async () => {
    await using bench = new Bench()
    const { project } = bench
    project.git('config', 'core.autocrlf', 'true')
    for (const side of ['clean', 'smudge']) project.git('config', `filter.rot.${side}`, 'tr a-z n-za-m')
    project.commit({ '.gitattributes': '*.rot filter=rot\n', 'a.rot': 'plain\n', 'b.txt': 'b\n', 'mine.txt': 'a\n' })
    project.write({ 'mine.txt': 'user\n' })
    const session = await bench.worktree()
    await bench.ready(session)
    expect(session.files.git('status', '--porcelain')).toBe(' M mine.txt')
    await bench.turn(session, { 'a.rot': 'agent\n' })
    expect(authors((await bench.run(planCommit(session))).files)).toEqual({ 'a.rot': 'session', 'mine.txt': 'others' })
  })

  test("does not offer to replace a version that is in the user's index alone", async () => {
    await using bench = new Bench({ 'a.txt': 'start', 'b.txt': 'start' })
    const { project } = bench
    project.write({ 'a.txt': 'staged' })
    project.git('add', 'a.txt')
    project.git('rm', '--cached', 'b.txt')
    project.write({ 'a.txt': 'start' })
    const session = await bench.session()
    await bench.turn(session, { 'a.txt': 'agent' })
    expect((await bench.run(planCommit(session))).files).toMatchObject([{ author: 'both' }, { author: 'others' }])
  })

  test('that a hook refuses, or whose files changed after they were shown, changes nothing', async () => {
    await using bench = new Bench()
    const { project } = bench
    const session = await bench.session()
    await bench.turn(session, { 'new.txt': 'agent' })
    project.hook('pre-commit', 'echo the linter objects; exit 1')
    await expect(commitOwn(bench, session)).rejects.toThrow('the linter objects')
    expect(project.git('status', '--porcelain')).toBe('?? new.txt')

    project.hook('pre-commit', 'true')
    const { seen } = await bench.run(planCommit(session))
    project.write({ 'new.txt': 'user' })
    await expect(bench.run(commit(session, { message: 'x', seen, paths: ['new.txt'] }))).rejects.toThrow(
      'has changed since',
    )
    expect(project.git('for-each-ref')).toBe('')
  })
})

describe('a push', () => {
  test("marks the user's work and copied files in the agent's own commits, and sends only what was shown", async () => {
    await using bench = new Bench({ 'a.txt': 'a', '.gitignore': 'local.json\n' })
    const { project, weft } = bench
    const remote = project.addRemote(join(weft.scratch, 'remote.git'))
    project.write({ 'mine.txt': 'user', 'local.json': '{}' })
    weft.writeSettings({ projects: { [project.root]: { copy: ['local.json'] } } })
    const session = await bench.worktree()
    await bench.turn(session, () => {
      session.files.git('add', '--force', 'local.json')
      session.files.commit({ 'a.txt': 'agent' }, 'Everything')
    })
    const plan = await bench.run(planPush(session))
    expect(plan).toMatchObject({ branch: 'weft/run', remote: 'origin', commits: [{ subject: 'Everything' }] })
    expect(plan.files).toEqual([
      { path: 'local.json', warning: 'An ignored file, copied from your folder' },
      { path: 'mine.txt', warning: 'Had uncommitted work of yours' },
      { path: 'a.txt' },
    ])
    session.files.commit({ 'late.txt': 'late' })
    await expect(bench.run(push(session, plan))).rejects.toThrow('nothing was pushed')
    expect(remote.git('branch', '--format=%(refname:short)')).toBe('main')
  })

  test('cleans the worktree up once nothing is left to land, and a pull request can follow', async (context) => {
    notOnWindows(context, 'shell')
    await using bench = new Bench({ 'a.txt': 'a' })
    const { project, weft } = bench
    const remote = project.addRemote(join(weft.scratch, 'remote.git'))
    writeFileSync(
      join(weft.home, 'gh'),
      `#!/bin/sh\n{ printf '%s\\n' "$@"; cat; } > "$HOME/asked"\necho https://example.com/pull/1\n`,
      { mode: 0o755 },
    )
    process.env.PATH = `${weft.home}:${process.env.PATH}`
    const session = await bench.worktree()
    await bench.turn(session, { 'a.txt': 'first' })
    await commitOwn(bench, session)
    await bench.turn(session, { 'a.txt': 'second' })
    expect(await bench.run(push(session, await bench.run(planPush(session))))).toEqual([
      expect.stringContaining('stays'),
    ])

    await commitOwn(bench, session)
    const plan = await bench.run(planPush(session))
    expect(plan).toMatchObject({ pullRequests: true, commits: [{ subject: '--Do it' }] })
    await bench.run(push(session, plan))
    expect(remote.git('show', 'weft/run:a.txt')).toBe('second')
    expect(existsSync(session.cwd)).toBe(false)
    expect(await bench.run(openPullRequest(session, { title: '$(title)', body: 'Body' }))).toBe(
      'https://example.com/pull/1',
    )
    expect(readFileSync(join(weft.home, 'asked'), 'utf8')).toBe(
      'pr\ncreate\n--head=weft/run\n--base=main\n--title=$(title)\n--body-file=-\nBody',
    )
  })

  test("marks the user's earlier commits, and takes no tag along whatever git is configured to do", async () => {
    await using bench = new Bench({ 'a.txt': 'a' })
    const { project, weft } = bench
    const remote = project.addRemote(join(weft.scratch, 'remote.git'))
    project.commit({ 'private.txt': 'mine' }, 'Not ready')
    project.git('tag', '--message=Private', 'private')
    project.git('config', 'push.followTags', 'true')
    const session = await bench.worktree()
    await bench.turn(session, () => session.files.commit({ 'a.txt': 'agent' }, 'Done'))
    const plan = await bench.run(planPush(session))
    expect(plan.commits).toMatchObject([
      { subject: 'Done', earlier: false },
      { subject: 'Not ready', earlier: true },
    ])
    await bench.run(push(session, plan))
    expect(remote.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main\nrefs/heads/weft/run')
  })

  test('says what to do with no remote, or on a detached head', async () => {
    await using bench = new Bench({ 'a.txt': 'a' })
    const session = await bench.session()
    await expect(bench.run(planPush(session))).rejects.toThrow('git remote add')
    bench.project.git('checkout', '--quiet', '--detach')
    await expect(bench.run(planPush(session))).rejects.toThrow('git switch -c')
  })
})
