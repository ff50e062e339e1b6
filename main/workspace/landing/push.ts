import { existsSync } from 'node:fs'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { isSecretFile } from '../../../common/secret-files.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import type { PushPlan } from '../../../common/workspace.ts'
import { workOf } from '../checkpoints/changes.ts'
import { parentsOf } from '../disk.ts'
import { commitOf, currentBranch, uncommitted } from '../git/repository.ts'
import { ask, fieldsOf, git, gitAsUser, linesOf, run } from '../git/run.ts'
import { filesOfSession } from '../session-files.ts'
import { Sites } from '../sites.ts'
import { originOf } from '../worktrees/checkout.ts'
import { updateWorktree, type Worktree } from '../worktrees/rows.ts'
import { Worktrees } from '../worktrees/worktrees.ts'

const SHOWN = { commits: 200, files: 2000 }
/** The user's configuration could add tags and submodules' commits, which the plan does not show. */
const NOTHING_ELSE = ['--no-follow-tags', '--recurse-submodules=check']

const patiently = <A, R>(effect: Effect.Effect<A, WeftError, R>): Effect.Effect<A, WeftError, R> =>
  Effect.timeoutOrElse(effect, {
    duration: '10 minutes',
    orElse: () =>
      Effect.fail(
        new WeftError({ message: 'The remote did not answer. Try from a terminal: it may want a password.' }),
      ),
  })

/** The session's branch, and a checkout that knows it even when the worktree has been cleaned up. */
const branchOf = Effect.fnUntraced(function* (session: SessionRecord) {
  const files = yield* filesOfSession(session)
  const { site, worktree } = files
  const closed = worktree !== undefined && !existsSync(site.root)
  const checkout = closed ? originOf(site) : site
  const branch = closed ? worktree.branch : yield* currentBranch(site)
  if (branch === undefined) {
    return yield* new WeftError({
      message: 'The head is detached, so there is no branch to push. Make one with git switch -c NAME.',
    })
  }
  const head = yield* commitOf(checkout, `refs/heads/${branch}`)
  if (!head) return yield* new WeftError({ message: `The branch ${branch} has no commits yet. Commit first.` })
  return { files, checkout, branch, head, remotes: linesOf(yield* git(checkout, ['remote'])) }
})

function warningsFor(worktree: Worktree | undefined): (path: string) => string | undefined {
  const copied = new Set(worktree?.copied)
  const carried = new Set(worktree?.carried)
  return (path) => {
    if ([path, ...parentsOf(path)].some((each) => copied.has(each))) return 'An ignored file, copied from your folder'
    if (isSecretFile(path)) return 'May hold secrets'
    return carried.has(path) ? 'Had uncommitted work of yours' : undefined
  }
}

/** All that a push would publish, the agent's own commits and the user's earlier ones included. */
export const planPush = Effect.fnUntraced(function* (session: SessionRecord, chosen?: string) {
  const { files, checkout, branch, head, remotes } = yield* branchOf(session)
  const keys = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`]
  const configured = yield* Effect.forEach(keys, (key) => ask(checkout, 'config', '--get', key))
  const remote = [chosen, ...configured, 'origin', ...remotes].find(
    (name) => name !== undefined && remotes.includes(name),
  )
  if (remote === undefined) {
    return yield* new WeftError({ message: 'This repository has no remote. Add one with git remote add origin URL.' })
  }

  const log = (...options: string[]): ReturnType<typeof git> =>
    git(checkout, ['log', '-z', '--no-show-signature', ...options, head, '--not', `--remotes=${remote}`, '--'])
  const base = files.worktree?.base && (yield* commitOf(checkout, files.worktree.base))
  const own = base ? new Set(fieldsOf(yield* log('--format=%h', `^${base}`))) : undefined
  const outgoing = fieldsOf(yield* log('--format=%h%n%an%n%s')).map((field) => {
    const [id = '', author = '', subject = ''] = field.split('\n')
    return { id, author, subject, earlier: own?.has(id) === false }
  })
  const commits = outgoing.slice(0, SHOWN.commits)
  const warningFor = warningsFor(files.worktree)
  const touched = [...new Set(fieldsOf(yield* log('--format=', '--name-only', '--no-renames', '--root', '-c')))]
    .filter(Boolean)
    .map((path) => ({ path, warning: warningFor(path) }))
    .sort((a, b) => Number(!a.warning) - Number(!b.warning))
  const pullRequests = yield* Effect.isSuccess(run('gh', ['--version'], { env: checkout.env }))
  const plan: PushPlan = {
    branch,
    remote,
    remotes,
    head,
    commits,
    commitCount: outgoing.length,
    files: touched.slice(0, SHOWN.files),
    pullRequests,
  }
  return plan
})

/** Pushes the branch, never by force. A worktree with nothing left to land is then cleaned up. */
export const push = Effect.fnUntraced(function* (session: SessionRecord, seen: { remote: string; head: string }) {
  const { files, checkout, branch, head, remotes } = yield* branchOf(session)
  if (!remotes.includes(seen.remote))
    return yield* new WeftError({ message: `There is no remote named “${seen.remote}”.` })
  if (head !== seen.head) {
    return yield* new WeftError({
      message: `${branch} has changed since it was shown, so nothing was pushed. Look at it again.`,
    })
  }
  const tracking = (yield* ask(checkout, 'config', '--get', `branch.${branch}.merge`)) ? [] : ['--set-upstream']
  const ref = `refs/heads/${branch}`
  yield* patiently(
    gitAsUser(checkout, ['push', '--quiet', ...NOTHING_ELSE, ...tracking, '--', seen.remote, `${ref}:${ref}`]),
  )

  const { site, worktree } = files
  if (!worktree || checkout !== site) return []
  const work = yield* (yield* Sites).locked(site)(workOf(session, files))
  const waiting = new Set((yield* uncommitted(site)).map(({ path }) => path))
  const unlanded = work.edits.some(({ path }) =>
    [path, ...parentsOf(path)].some((each) => waiting.has(each) || waiting.has(`${each}/`)),
  )
  if (unlanded) return ['The worktree stays, since it has changes that are not committed.']
  yield* updateWorktree(worktree.root, { snapshots: { landed: work.to } })
  return yield* Effect.catch((yield* Worktrees).close(worktree.root, 'pushed'), () => Effect.succeed([]))
})

/** Opens a pull request for a branch that has been pushed, and gives its address. Naming the head keeps gh from pushing. */
export const openPullRequest = Effect.fnUntraced(function* (
  session: SessionRecord,
  { title, body }: { title: string; body: string },
) {
  const { checkout, branch } = yield* branchOf(session)
  const args = ['pr', 'create', `--head=${branch}`, `--title=${title}`, '--body-file=-']
  const env = { ...checkout.env, GH_PROMPT_DISABLED: '1' }
  return linesOf(yield* patiently(run('gh', args, { cwd: checkout.root, env, input: body }))).at(-1) ?? ''
})
