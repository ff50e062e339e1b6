import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { lines, type Session } from '../workspace/open-workspace.ts'
import { Day } from './day.ts'
import { killingGit } from './killing-git.ts'

/** Where Weft is killed: just before or after a git call that matches, or in the check. In the order of Land's steps. */
const KILLS = [
  ['after', '*--git-dir*read-tree -m -u --no-recurse-submodules [0-9a-f]*'],
  ['after', '*update-ref -m commit:*'],
  ['before', '*--git-dir*update-ref refs/heads/*'],
  ['check', ''],
  ['before', '*update-ref -m weft: land*'],
  ['after', '*update-ref -m weft: land*'],
  ['after', '*read-tree -m -i*'],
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
      day.configure({ check: `if test -f ${killInCheck}; then kill -9 $PPID; exit 1; fi; ${logTree}` })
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
        await day.restart()
        const commit = project.git('rev-parse', 'main')
        if (commit !== tip) {
          undoable = { task, before: { ...task }, commit }
          markLanded(task)
          expect(existsSync(task.session.cwd), story).toBe(false)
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
