import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { lines, type Session } from '../workspace/open-workspace.ts'
import { Day } from './day.ts'
import { killingGit } from './killing-git.ts'

/** While the target moves: after its checkout's files, after the index, and after the branch. */
const MOVE_KILLS = [
  ['before', '*read-tree -m -i [0-9a-f]*'],
  ['before', '*update-ref -m weft: *'],
  ['after', '*update-ref -m weft: *'],
] as const

/** Where Weft is killed: just before or after a git call that matches, or in the check. In the order of Land's steps. */
const KILLS = [
  ['after', '*--git-dir*read-tree -m -u --no-recurse-submodules [0-9a-f]*'],
  ['after', '*update-ref -m commit:*'],
  ['before', '*--git-dir*update-ref refs/heads/*'],
  ['check', ''],
  ...MOVE_KILLS,
  ['before', '*worktree remove*'],
] as const

interface Model {
  readonly session: Session
  readonly file: string
  readonly line: number
  /** Lines in its own file: in all, and of those on the target. */
  written: number
  landed: number
  /** Its line of the shared file is on the target. */
  sharedLanded: boolean
}

const between = fc.constantFrom('work', 'agentCommits', 'userCommits', 'userAmends', 'rebase', 'squash', 'undo', 'gc')
const history = fc.array(fc.array(fc.tuple(between, fc.nat(1)), { minLength: 1, maxLength: 3 }), {
  minLength: KILLS.length,
  maxLength: KILLS.length,
})

test(
  'whatever happens in a terminal and wherever Land is killed, the target holds checked states, and no work is lost',
  { timeout: 240_000 },
  async () => {
    for (const rounds of fc.sample(history, {
      seed: Number(process.env.SEED ?? 1),
      numRuns: Number(process.env.RUNS ?? 1),
    })) {
      await using day = new Day({ 'shared.txt': lines(60), 'staged.txt': 'start\n' })
      const { project, weft } = day
      const [passed, killInCheck] = [join(weft.scratch, 'passed'), join(weft.scratch, 'kill-in-check')]
      const logTree = `export GIT_INDEX_FILE=${weft.scratch}/index; git read-tree HEAD; git add --all; git write-tree >> ${passed}`
      day.configure({
        check: `if test -f ${killInCheck}; then echo $$ > report.txt; kill -9 $PPID; exit 1; fi; ${logTree}`,
      })
      writeFileSync(passed, '')
      project.write({ 'staged.txt': 'mine\n', 'notes.txt': 'mine\n' })
      project.git('add', 'staged.txt')
      project.write({ 'shared.txt': lines(60, { 1: 'mine' }) })
      const mine = day.uncommitted()

      const tasks: Model[] = []
      for (const number of [1, 2]) {
        const line = number * 20
        const session = await day.start(({ files }) =>
          files.write({ 'shared.txt': files.read('shared.txt').replace(`line ${line}\n`, `task ${number}\n`) }),
        )
        tasks.push({ session, file: `task-${number}.txt`, line, written: 0, landed: 0, sharedLanded: false })
      }
      let userCommits = 0
      let undoable: { task: Model; before: Model; commit: string } | undefined
      const isOpen = ({ session }: Model) => existsSync(session.cwd)
      const hasWork = (task: Model) => task.written > task.landed || !task.sharedLanded
      const markLanded = (task: Model) => Object.assign(task, { landed: task.written, sharedLanded: true })
      const sharedText = () =>
        lines(
          60,
          Object.fromEntries(
            tasks.flatMap(({ line, sharedLanded }, index) => (sharedLanded ? [[line, `task ${index + 1}`]] : [])),
          ),
        )
      const aroundMine = (work: () => unknown) => {
        project.git('stash', '--quiet', '--include-untracked')
        work()
        project.git('stash', 'pop', '--quiet', '--index')
      }
      const commitStaged = () => {
        const entry = `100644,${project.git('rev-parse', ':staged.txt')},staged.txt`
        project.git('reset', '--quiet', 'staged.txt')
        project.git('commit', '--quiet', '--allow-empty', '--message=Meanwhile')
        project.git('update-index', '--cacheinfo', entry)
      }
      const commitAll = ({ session: { files } }: Model) =>
        files.git('status', '--porcelain') && files.commit({}, 'Agent')

      const actions: Record<string, (task: Model) => unknown> = {
        work: (task) => day.turn(task.session, { [task.file]: lines(++task.written) }),
        agentCommits: (task) => isOpen(task) && commitAll(task),
        userCommits: () => aroundMine(() => project.commit({ [`user-${++userCommits}.txt`]: 'user\n' }, 'User')),
        userAmends: () =>
          day.subjects()[0] === 'User' &&
          project.git('commit', '--quiet', '--amend', '--only', '--no-edit', `--date=@${1e9 + userCommits++}`),
        rebase(task) {
          if (!isOpen(task)) return
          commitAll(task)
          try {
            task.session.files.git('rebase', '--quiet', 'main')
          } catch {
            task.session.files.git('rebase', '--abort')
          }
        },
        squash(task) {
          if (!hasWork(task)) return
          markLanded(task)
          aroundMine(() =>
            project.commit(
              { 'shared.txt': sharedText(), ...(task.written > 0 && { [task.file]: lines(task.written) }) },
              'Squash',
            ),
          )
        },
        async undo() {
          if (undoable?.commit !== project.git('rev-parse', 'main') || hasWork(undoable.task)) return
          const { task, before } = undoable
          await day.tasks((service) => service.undo(task.session.id))
          Object.assign(task, before)
        },
        gc: () => project.git('gc', '--quiet', '--prune=now'),
      }

      async function verify(story: string) {
        const checked = readFileSync(passed, 'utf8')
        for (const entry of project.git('log', '--format=%T %s', 'main').split('\n')) {
          if (entry.includes(' Task')) expect(checked, story).toContain(entry.split(' ')[0])
        }
        expect(project.git('log', '--patch', 'main'), story).not.toContain('mine')
        expect(project.files(), story).not.toHaveProperty(['report.txt'])
        expect(day.uncommitted(), story).toEqual(mine)
        expect(`${project.git('show', 'main:shared.txt')}\n`, story).toBe(sharedText())
        for (const task of tasks) {
          expect(project.files()[task.file] ?? '', story).toBe(lines(task.landed))
          const shared = task.sharedLanded ? 0 : 1
          const expected = hasWork(task)
            ? { state: 'ready', added: task.written - task.landed + shared, removed: shared }
            : { state: 'landed' }
          expect(await day.task(task.session), `${story}: ${task.file}`).toMatchObject(expected)
        }
      }

      for (const [round, [when, call]] of KILLS.entries()) {
        const story = JSON.stringify(rounds.slice(0, round + 1))
        for (const [action, index] of rounds[round]!) {
          await actions[action]!(tasks[index]!)
          await day.task(tasks[index]!.session)
        }
        const task = tasks[round % 2]!
        await actions.work!(task)
        await actions.userCommits!(task)
        await verify(story)

        const tip = project.git('rev-parse', 'main')
        if (when === 'check') writeFileSync(killInCheck, '')
        const { status } = await weft.cli(['land', task.session.id], { env: killingGit(weft, when, call) })
        expect(status, `${story}: killed ${when} ${call}`).toBeNull()
        rmSync(killInCheck, { force: true })
        const commit = project.git('rev-parse', 'main')
        // Before Weft's next start the user commits all that is staged, bar the work that must stay uncommitted.
        const staged = project.git('diff', '--cached', '--name-only').split('\n')
        const commitsWork = staged.includes(task.file)
        if (MOVE_KILLS.some(([, each]) => each === call)) commitStaged()
        await day.restart()
        if (commit !== tip || commitsWork) {
          undoable = { task, before: { ...task }, commit }
          markLanded(task)
          expect(existsSync(task.session.cwd), story).toBe(false)
          if (call.includes('worktree remove')) expect(existsSync(`${task.session.cwd}.closing`), story).toBe(false)
        }
        await verify(`${story}, killed ${when} ${call}`)
      }

      expect(await day.land(...tasks.map(({ session }) => session))).toMatchObject([{ landed: true }, { landed: true }])
      tasks.forEach(markLanded)
      await verify('at the end')
      expect([project.git('for-each-ref', '--format=%(refname)'), day.prompts()]).toEqual(['refs/heads/main', []])
    }
  },
)

test('an undo that is killed is whole or has not happened, also when the user commits before the next start', async () => {
  await using day = new Day({ 'a.txt': lines(20) })
  const { project, weft } = day
  const work = { 'a.txt': lines(20, { 1: 'agent' }), 'new.txt': 'agent\n' }
  const session = await day.start(work)
  const [services, tasks] = ['services.ts', 'tasks/index.ts'].map((file) =>
    import.meta.resolve(`../../../main/${file}`),
  )
  const undo = `
    const [{ Effect }, { servicesIn }, { Tasks }] = await Promise.all(['effect', '${services}', '${tasks}'].map((name) => import(name)))
    await Effect.runPromise(Effect.provide(Tasks.use((tasks) => tasks.undo('${session.id}')), servicesIn(process.argv[1])))`

  // The first commit moves the target on, so the second round has to revert. The last undo moves the branch back.
  for (const [round, [when, call]] of [MOVE_KILLS[0], MOVE_KILLS[1], MOVE_KILLS[1]].entries()) {
    expect(await day.land(session)).toMatchObject([{ landed: true }])
    const env = { ...weft.env, ...killingGit(weft, when, call) }
    const child = spawn(process.execPath, ['--input-type=module', '-e', undo, weft.data], { env, stdio: 'inherit' })
    expect(await once(child, 'exit')).toEqual([null, 'SIGKILL'])
    project.write({ 'user.txt': `${round}` })
    project.git('add', 'user.txt')
    project.git('commit', '--quiet', '--message=Meanwhile')
    await day.restart()

    const isUndone = round > 0
    expect([project.files(), project.git('status', '--porcelain')]).toEqual([
      { ...(isUndone ? { 'a.txt': lines(20) } : work), 'user.txt': `${round}` },
      '',
    ])
    expect(await day.task(session)).toMatchObject({ state: isUndone ? 'ready' : 'landed', added: 2, removed: 1 })
  }
})
