import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { isSecretFile } from '../../../common/secret-files.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import type { PushPlan } from '../../../common/workspace.ts'
import { parentsOf } from '../disk.ts'
import { commitOf, currentBranch, resolveAll, uncommitted } from '../git/repository.ts'
import { ask, type Checkout, fieldsOf, git, linesOf, run } from '../git/run.ts'
import { filesOfTask, isOnDisk, originOf } from '../tasks/files.ts'
import { measureTask, upToDate } from '../tasks/measure.ts'
import { taskOf } from '../tasks/rows.ts'
import { updateWorktree, type Worktree } from '../worktrees/rows.ts'
import { Worktrees } from '../worktrees/worktrees.ts'
import { hooksOf } from './hooks.ts'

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
  const files = yield* filesOfTask(yield* upToDate(yield* taskOf(session.id)))
  const { site, worktree } = files
  const closed = worktree !== undefined && !isOnDisk(worktree)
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

/**
 * The commits that the remote's branches are at now, of those that this repository has. Remote-tracking branches may be out
 * of date, so they serve only for a branch that has moved on to a commit which has not been fetched.
 */
const heldBy = Effect.fnUntraced(function* (checkout: Checkout, remote: string) {
  const url = (yield* ask(checkout, 'remote', 'get-url', '--push', '--', remote)) ?? remote
  const heads = linesOf(yield* patiently(git(checkout, ['ls-remote', '--heads', '--', url]))).map((line) =>
    line.split('\t'),
  )
  const names = heads.flatMap(([id, ref = '']) => [
    `${id}^{commit}`,
    ref.replace('refs/heads/', `refs/remotes/${remote}/`),
  ])
  const ids = yield* resolveAll(checkout, names)
  const commits = heads.flatMap((_, index) => ids[2 * index] ?? ids[2 * index + 1] ?? [])
  return { url, commits, at: (branch: string) => heads.find(([, ref]) => ref === `refs/heads/${branch}`)?.[0] }
})

/** All that a push would publish, the agent's own commits and the user's earlier ones included. */
export const planPush = Effect.fnUntraced(function* (session: SessionRecord, chosen?: string) {
  const { files, checkout, branch, head, remotes } = yield* branchOf(session)
  const keys = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`]
  const preferred = yield* Effect.forEach(keys, (key) => configured(checkout, key))
  const remote = [chosen, ...preferred, 'origin', ...remotes].find(
    (name) => name !== undefined && remotes.includes(name),
  )
  if (remote === undefined) {
    return yield* new WeftError({ message: 'This repository has no remote. Add one with git remote add origin URL.' })
  }

  const input = (yield* heldBy(checkout, remote)).commits.map((commit) => `^${commit}\n`).join('')
  const log = (...options: string[]): ReturnType<typeof git> =>
    git(checkout, ['log', '-z', '--no-show-signature', ...options, head, '--stdin', '--'], { input })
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
  const tracking = (yield* configured(checkout, `branch.${branch}.merge`)) ? [] : ['--set-upstream']
  const ref = `refs/heads/${branch}`
  const hooks = yield* hooksOf({ ...files, site: checkout })
  if (hooks.has('pre-push')) {
    const { url, at } = yield* heldBy(checkout, seen.remote)
    yield* hooks.run('pre-push', [seen.remote, url], {
      input: `${ref} ${head} ${ref} ${at(branch) ?? '0'.repeat(head.length)}\n`,
    })
  }
  yield* patiently(
    git(files.worktree ? originOf(checkout) : checkout, [
      'push',
      '--quiet',
      ...NOTHING_ELSE,
      ...tracking,
      '--',
      seen.remote,
      `${ref}:${ref}`,
    ]),
  )

  const { site, worktree } = files
  if (!worktree || checkout !== site) return []
  const own = (yield* measureTask(files.task)).measure?.paths ?? []
  const waiting = new Set((yield* uncommitted(site)).map(({ path }) => path))
  if (own.some((path) => waiting.has(path)) || [...waiting].some((path) => path.endsWith('/'))) {
    return ['The worktree stays, since it has changes that are not committed.']
  }
  // A pull request may follow, for the branch that the user has just chosen to push.
  if (branch !== worktree.target) yield* updateWorktree(site.root, { branch })
  return yield* Effect.catch((yield* Worktrees).close(worktree, 'pushed'), () => Effect.succeed([]))
}, Effect.scoped)

const configured = (checkout: Checkout, key: string): Effect.Effect<string | undefined, WeftError> =>
  ask(checkout, 'config', '--get', key)

/** A branch in a fork must be named with the fork's owner. The fork is where it was pushed, if its base lives elsewhere. */
const headFor = Effect.fnUntraced(function* (checkout: Checkout, branch: string, remotes: readonly string[]) {
  const remote = yield* configured(checkout, `branch.${branch}.remote`)
  const url = remote && remotes.length > 1 ? yield* configured(checkout, `remote.${remote}.url`) : undefined
  const owner = url && /[:/]([^:/]+)\/[^/]+\/?$/.exec(url)?.[1]
  return owner ? `${owner}:${branch}` : branch
})

/** Opens a pull request for a branch that has been pushed, and gives its address. Naming the head keeps gh from pushing. */
export const openPullRequest = Effect.fnUntraced(function* (
  session: SessionRecord,
  { title, body }: { title: string; body: string },
) {
  const { files, checkout, branch, remotes } = yield* branchOf(session)
  const base = files.worktree?.target ? [`--base=${files.worktree.target}`] : []
  const args = [
    'pr',
    'create',
    `--head=${yield* headFor(checkout, branch, remotes)}`,
    ...base,
    `--title=${title}`,
    '--body-file=-',
  ]
  // In a worktree, gh would run git on whatever the agent's `.git` file names.
  const options = { cwd: checkout.origin, env: { ...checkout.env, GH_PROMPT_DISABLED: '1' }, input: body }
  return linesOf(yield* patiently(run('gh', args, options))).at(-1) ?? ''
})
