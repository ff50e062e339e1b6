import { execFileSync } from 'node:child_process'
import { mkdirSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, ManagedRuntime } from 'effect'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { SessionStore } from '../../../main/history/index.ts'
import {
  type Boundary,
  inShell,
  runProcess,
  TerminalEnvironment,
  type Variables,
} from '../../../main/processes/index.ts'
import { around, seatbelt } from '../../../main/processes/sandbox/seatbelt.ts'
import { type Errand, Sandbox } from '../../../main/sandbox/index.ts'
import { Tree } from '../../../main/sandbox/tree.ts'
import { servicesIn } from '../../../main/services.ts'
import { taskOf, Workspace } from '../../../main/workspace/index.ts'
import { allWorktrees } from '../../../main/workspace/worktrees/rows.ts'
import { Repository } from '../../support/repository.ts'
import { forbiddenTries, NONE_WORKED, sandboxLab, SECRET } from '../../support/sandbox-lab.ts'
import { Weft } from '../../support/weft.ts'
import { unpackWorkedV1 } from '../../support/worked-v1.ts'
import { newRecord } from '../history/store.ts'

afterEach(() => void vi.unstubAllEnvs())

/** The services on a lab, with a session under `auto` in a worktree. */
async function openTask(...args: Parameters<typeof sandboxLab>) {
  const lab = await sandboxLab(...args)
  const { weft, repository } = lab
  vi.stubEnv('HOME', weft.home)
  vi.stubEnv('TERM', 'dumb')
  const worktree = new Repository(join(weft.data, 'worktrees', 'task'))
  repository.git('worktree', 'add', '--quiet', '-b', 'weft/1/task', worktree.root)
  const place = { cwd: worktree.root, project: weft.project, worktree: { root: worktree.root, branch: 'weft/1/task' } }
  const session = newRecord({ ...place, preset: 'auto' })
  const runtime = ManagedRuntime.make(servicesIn(weft.data))
  await runtime.runPromise(SessionStore.use((store) => store.create(session)))
  const sandbox = await runtime.runPromise(Sandbox)

  const outputOf = (line: string, boundary?: Boundary) =>
    runProcess({
      purpose: 'check',
      ...inShell(`(${line}) 2>&1`),
      cwd: session.cwd,
      env: weft.env as Variables,
      boundary,
    }).pipe(Effect.map(({ stdout }) => stdout.toString()))
  const errand = (kind: Errand, ...lines: string[]) =>
    Effect.gen(function* () {
      const { boundary, blank, refusalIn } = yield* sandbox.forErrand(kind, session)
      const outputs = yield* Effect.forEach(lines, (line) => outputOf(line, boundary))
      return { outputs: outputs.map(blank), refusals: outputs.map(refusalIn) }
    }).pipe(Effect.scoped, runtime.runPromise)
  const outside = (line: string) =>
    runtime.runPromise(Effect.scoped(Effect.flatMap(sandbox.outside(session), (boundary) => outputOf(line, boundary))))
  return {
    ...lab,
    worktree,
    errand,
    outside,
    runtime,
    async [Symbol.asyncDispose]() {
      await runtime.dispose()
      await lab[Symbol.asyncDispose]()
    },
  }
}

describe.skipIf(process.platform === 'win32')('what Weft runs for a session', () => {
  test('a hook or check is as confined as the agent, but a check can read the copied files, blanked', async () => {
    await using task = await openTask()
    task.configure({ projects: { [task.weft.project]: { copy: ['.env'] } } })
    const tries = await forbiddenTries(task)
    task.worktree.write({ 'tries.sh': tries.script, '.env': 'PORT=3000\nexport TOKEN="quokka-1111" # for tests\n' })
    const before = tries.state()

    const hook = await task.errand('hook', 'sh tries.sh', 'cat .env')
    const check = await task.errand('check', 'sh tries.sh', 'cat .env; cat secrets/db.txt; cat ~/.ssh/*')

    expect([hook.outputs[0], check.outputs[0]]).toEqual(Array(2).fill(expect.stringMatching(NONE_WORKED)))
    expect(tries.state()).toEqual(before)
    expect(check.outputs[1]).toContain('PORT=3000\nexport TOKEN="[hidden]"')
    expect([...hook.outputs, ...check.outputs].join()).not.toMatch(SECRET)

    task.configure({ sandbox: 'off' })
    const unconfined = await task.errand('check', 'sh tries.sh')
    expect(unconfined.outputs[0]).toContain(
      'home checkout worktree hook config commondir gitFile data original branch socket',
    )
  })

  test("a released worktree's branch is renamed for auto unless it was pushed, and then only it can be moved", async () => {
    await using weft = new Weft()
    unpackWorkedV1(weft)
    vi.stubEnv('HOME', weft.home)
    vi.stubEnv('TERM', 'dumb')
    await using runtime = ManagedRuntime.make(servicesIn(weft.data))
    const run = runtime.runPromise
    const [store, workspace, sandbox] = await run(Effect.all([SessionStore, Workspace, Sandbox]))
    const { root, task, branch } = (await run(allWorktrees))[0]!
    const [id = ''] = (await run(taskOf(task))).sessions
    const files = new Repository(root)
    const branchUnder = async (preset: 'edit' | 'auto') => {
      await run(workspace.ready(await run(store.update(id, { preset }))))
      return files.git('branch', '--show-current')
    }
    files.git('branch', 'weft/other')
    const start = files.git('rev-parse', 'HEAD')

    expect(await branchUnder('edit')).toBe(branch)
    files.git('update-ref', `refs/remotes/origin/${branch}`, 'HEAD')
    expect(await branchUnder('auto')).toBe(branch)
    files.git('update-ref', '-d', `refs/remotes/origin/${branch}`)
    expect(await branchUnder('auto')).toBe(branch.replace('weft/', `weft/${task}/`))

    const line =
      'git add -A && git -c user.name=A -c user.email=a@example.com commit -qm Work; git branch -f weft/other'
    await Effect.gen(function* () {
      const { boundary } = yield* sandbox.forErrand('hook', yield* store.get(id))
      yield* runProcess({ purpose: 'check', ...inShell(line), cwd: root, env: weft.env as Variables, boundary })
    }).pipe(Effect.scoped, run)
    expect(files.git('log', '-1', '--format=%s')).toBe('Work')
    expect(files.git('rev-parse', 'weft/other')).toBe(start)
  })

  test('a refusal is told from an ordinary failure, and names its file or port', async () => {
    await using task = await openTask({ 'config/prod.txt': 'quokka-5555' })
    task.configure({ rules: [{ effect: 'deny', path: 'config/prod.txt' }] })
    task.worktree.write({ '.env': 'TOKEN=quokka-1111' })
    const { port } = await task.serve((_, response) => response.end())

    const { refusals, outputs } = await task.errand(
      'hook',
      `node -e "require('fs').readFileSync('.env')"`,
      'touch ~/note.txt',
      'git status; cat missing.txt; touch locked; chmod 0 locked; cat locked; curl -sS 127.0.0.1:1',
      `curl -sS 127.0.0.1:${port}`,
      'mv config moved; touch new && mv new config/ && ls config',
    )

    expect(refusals.slice(0, 4)).toEqual([
      { type: 'read', path: task.worktree.path('.env') },
      { type: 'write', path: task.home.path('note.txt') },
      undefined,
      process.platform === 'linux' ? { type: 'host', host: `127.0.0.1:${port}` } : undefined,
    ])
    // The folder of a denied file stays where the rule has it.
    expect(outputs[4]).toMatch(/new\nprod.txt/)
  })

  test('a command that may leave the sandbox can use a hidden key and push, but cannot read a denied path', async () => {
    await using task = await openTask()
    const remote = task.repository.addRemote(join(task.weft.scratch, 'remote.git'))
    task.repository.hook('pre-push', 'grep -q quokka ~/.ssh/id_ed25519')

    expect((await task.errand('hook', 'git push origin HEAD')).outputs[0]).toContain('failed to push')
    expect(await task.outside('git push -q origin HEAD; cat secrets/db.txt')).toMatch(/db.txt: (Permission|Operation)/)
    expect(remote.git('branch', '--list', 'weft/*')).toContain('weft/1/task')
  })

  test('a tracked secret that differs from its commit is never recorded by git', async () => {
    await using task = await openTask({ 'app/.env': 'A=quokka-5555\n', '.gitignore': '' })
    task.worktree.write({ 'app/.env': 'A=quokka-5555\nB=quokka-6666\n', 'new.txt': '' })

    const { outputs } = await task.errand(
      'hook',
      'git add -A && git commit -qm Work && git show --name-status --format=',
    )

    expect(outputs[0]!.match(/^[AMD]\t.*/gm)).toEqual(['A\tnew.txt'])
    expect(task.worktree.git('status', '--short')).toBe(' M app/.env')
  })

  test.runIf(process.platform === 'linux')("a task has a stash of its own, apart from the user's", async () => {
    await using task = await openTask()
    task.weft.writeSettings({})
    task.repository.write({ 'price.js': 'mine\n' })
    task.repository.git('stash', '--message', "The user's")
    task.worktree.write({ 'price.js': 'changed\n' })

    await task.errand('hook', 'git stash')
    expect(task.worktree.git('status', '--short')).toBe('')
    await task.errand('hook', 'git stash pop; git stash clear')

    expect(task.worktree.read('price.js')).toBe('changed\n')
    expect(task.repository.git('stash', 'list', '--format=%s')).toBe("On main: The user's")
  })

  test("direnv is confined in a task's folder, and cannot load code into what runs outside", async () => {
    await using task = await openTask()
    const direnv = `#!/bin/sh\ntouch ~/note.txt\necho '{"FROM_ENVRC":"yes","NODE_OPTIONS":"--require ./own.js"}'\n`
    task.home.write({ 'bin/direnv': direnv })
    execFileSync('chmod', ['+x', task.home.path('bin/direnv')])
    task.worktree.write({ '.envrc': '' })
    vi.stubEnv('PATH', `${task.home.path('bin')}:${process.env.PATH}`)

    const env = await task.runtime.runPromise(
      TerminalEnvironment.use((terminal) => terminal.forPrograms(task.worktree.root)),
    )

    expect(env.FROM_ENVRC).toBe('yes')
    expect(env.NODE_OPTIONS).toBe(process.env.NODE_OPTIONS)
    expect(Object.keys(task.home.files())).not.toContain('note.txt')
  })
})

test.skipIf(process.platform === 'win32')(
  'where the data folder has a space, a worktree has none, and the others are as hidden as ever',
  async () => {
    await using lab = await sandboxLab()
    const data = `${lab.weft.data} folder`
    renameSync(lab.weft.data, data)
    lab.weft.env.WEFT_HOME = data
    const inWorktree = ['--agent', 'coder', '--worktree']
    const first = await lab.turn(inWorktree, ['true'])
    new Repository(first.cwd).write({ '.env': 'TOKEN=quokka-5555' })
    lab.home.write({ 'read.sh': `cat ${first.cwd}/.env price.js` })

    const { results } = await lab.turn(inWorktree, ['sh ~/read.sh'])

    expect(first.cwd).not.toContain(' ')
    expect(results[0]).toContain('exports.total')
    expect(lab.leaks()).toEqual([])
  },
)

test('the search for secrets follows folders as they come, move and go', async () => {
  await using weft = new Weft()
  const project = new Repository(weft.project)
  project.write({ 'a/.env': '', '.venv/pyvenv.cfg': '', '.venv/lib/key.pem': '', 'a/b/dump.sql': '' })
  const tree = new Tree({ root: project.root, secrets: true, sets: [{ base: project.root, glob: '**/*.sql' }] })
  const found = () =>
    tree.current().then(() => [...tree.found].map((path) => path.slice(project.root.length + 1)).sort())
  const soon = expect.poll(found)

  expect(await found()).toEqual([join('a', '.env'), join('a', 'b', 'dump.sql')])
  mkdirSync(project.path('c'))
  renameSync(project.path('a'), project.path('c/a'))
  project.write({ 'c/a/b/id_rsa': '', 'c/a/.env': null })
  await soon.toEqual([join('c', 'a', 'b', 'dump.sql'), join('c', 'a', 'b', 'id_rsa')])
  tree.close()
})

test.skipIf(process.platform === 'win32')('the Seatbelt profile has the boundary, and the command stays text', () => {
  const [shell = '', flag = '', line = '', name = ''] = seatbelt({
    otherwise: 'read',
    grants: [
      { path: '/data', access: 'hidden' },
      { path: "/data/it's [a] task", access: 'write' },
      { path: "/data/it's [a] task/.env", access: 'hidden' },
    ],
    network: { proxyPort: 1 },
    env: { GREETING: "it's $HOME" },
  })
  // sandbox-exec is replaced by a shell that prints the profile and runs the rest.
  const printing = line.replace('/usr/bin/sandbox-exec -p', () => `sh -c 'echo "$0"; exec "$@"'`)
  const output = execFileSync(shell, [flag, printing, name, 'sh', '-c', 'echo "$GREETING|$0"', 'a b; $c'], {
    encoding: 'utf8',
  })

  expect(line).toMatch(/^exec \/usr\/bin\/env /)
  expect(output).toContain('(deny default')
  expect(output).not.toContain('(allow network*)')
  expect(output).toMatch(/\(deny file-read\*\n +\(subpath "\/data"\)\n +\(subpath "\/data\/it's \[a\] task\/.env"\)/)
  expect(output).toMatch(
    /\(allow file-write\*(\n +\(regex .*tmp.*)+(\n +\(subpath "\/dev.*)+\n +\(subpath "\/data\/it's \[a\] task"\)/,
  )
  expect(output).toMatch(/\(deny file-write\*\n +\(subpath "\/data\/it's \[a\] task\/.env"\)\n +\(with/)
  expect(output.trimEnd().split('\n').at(-1)).toBe("it's $HOME|a b; $c")
})

test('Seatbelt freezes a hidden folder around the part that is writable', async () => {
  await using weft = new Weft({})
  const data = new Repository(weft.data)
  data.write({ 'worktrees/own/a.txt': '', 'worktrees/other/a.txt': '' })
  expect(around(data.root, [data.path('worktrees/own')])).toEqual(
    ['settings.json', 'worktrees/other'].map((name) => data.path(name)),
  )
})
