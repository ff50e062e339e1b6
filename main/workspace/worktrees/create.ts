import { randomBytes } from 'node:crypto'
import { basename, join } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import { Database } from '../../storage/database.ts'
import { type Span, spansOfTask, WORKSPACE_TOPIC } from '../checkpoints/rows.ts'
import { commitOf, currentBranch, isAncestor, resolveAll } from '../git/repository.ts'
import { ask, git } from '../git/run.ts'
import { Sites } from '../sites.ts'
import { deriveSnapshot } from '../snapshots/convert.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import type { Site } from '../snapshots/store.ts'
import { filesOfSession, isOnDisk, originOf, present, type TaskFiles } from '../tasks/files.ts'
import { workInFolder } from '../tasks/folder-work.ts'
import { insertTask, taskOf } from '../tasks/rows.ts'
import { freeBranch, slugOf } from './branch-name.ts'
import { worktreesFolder } from './location.ts'
import { putWorktree, type Worktree } from './rows.ts'

/** A branch is `weft/ID/NAME`, so that its ref has a folder to itself, unless the user chose the whole of it. */
export type BranchChoice = { readonly name: string } | { readonly whole: string; readonly exact: boolean }

/** What a new task starts from. */
export type Source = Pick<Worktree, 'project' | 'target' | 'base' | 'aside' | 'snapshots' | 'worked'> &
  Partial<Pick<Worktree, 'head' | 'carried'>> & { readonly origin: Site; readonly parent?: string }

/** Git cannot have both a branch "weft" and branches below "weft/". */
const isPrefixFree = (origin: Site): Effect.Effect<boolean, WeftError> =>
  Effect.map(commitOf(origin, 'refs/heads/weft'), (commit) => commit === undefined)

/** Makes a branch whose name another could take. */
const reserve = Effect.fnUntraced(function* (source: Source, wanted: string, exact: boolean) {
  const branch = yield* freeBranch(source.origin, wanted, exact)
  const commit = source.head ?? source.base
  if (commit) yield* git(source.origin, ['update-ref', `refs/heads/${branch}`, commit, ''])
  return branch
})

/** Records a task. `Worktrees.start` checks out its worktree, and makes its branch if a new id keeps the name free. */
const addTask = Effect.fnUntraced(function* (from: Source, choice: BranchChoice, prefixFree?: boolean) {
  const { origin, parent, ...source } = from
  const id = randomBytes(4).toString('hex')
  const wanted = 'name' in choice ? `weft/${id}/${choice.name || 'task'}` : choice.whole
  const isFree = 'name' in choice && (prefixFree ?? (yield* isPrefixFree(origin)))
  const branch = isFree ? wanted : yield* reserve(from, wanted, 'exact' in choice && choice.exact)
  const worktree: Worktree = {
    carried: [],
    ...source,
    task: id,
    root: join(yield* worktreesFolder, `${slugOf(basename(origin.root))}-${id}`),
    origin: origin.root,
    branch,
    phase: 'preparing',
    unnamed: ('name' in choice && !choice.name) || undefined,
    copied: [],
  }
  return yield* (yield* Database).transaction((sql) => {
    insertTask(sql, id, worktree.root, { createdAt: Date.now(), parent })
    return putWorktree(sql, worktree)
  }, WORKSPACE_TOPIC)
})

/** The local branch that a base names, or else the user's own, if that holds the base. */
const targetFor = Effect.fnUntraced(function* (origin: Site, revision: string | undefined, base: string | undefined) {
  if (revision !== undefined && (yield* commitOf(origin, `refs/heads/${revision}`))) return revision
  const isHeld = revision === undefined || !base || (yield* isAncestor(origin, base, 'HEAD'))
  return isHeld ? yield* currentBranch(origin) : undefined
})

/**
 * Makes tasks that start from the user's folder as it is, uncommitted work included, or else from `base`. `onEach` gets
 * each as soon as it exists. `project` has its links resolved.
 */
export const createTasks = Effect.fnUntraced(function* <Request extends { readonly branch: BranchChoice }, A, R>(
  { project, base: revision }: { project: string; base?: string },
  requests: readonly Request[],
  onEach: (worktree: Worktree, request: Request) => Effect.Effect<A, WeftError, R>,
) {
  const sites = yield* Sites
  const origin = yield* sites.inFolder(project)
  const readBranches = Effect.gen(function* () {
    const base = yield* commitOf(origin, revision ?? 'HEAD')
    if (revision !== undefined && !base) {
      return yield* new WeftError({ message: `${origin.root} has no branch, tag or commit named “${revision}”.` })
    }
    return { base, target: yield* targetFor(origin, revision, base), prefixFree: yield* isPrefixFree(origin) }
  })
  return yield* Effect.gen(function* () {
    const [final, { base, target, prefixFree }] = yield* Effect.all(
      [revision === undefined ? takeSnapshot(origin) : Effect.undefined, readBranches],
      { concurrency: 2 },
    )
    const source = { origin, project, target, base, snapshots: { final } }
    return yield* Effect.forEach(requests, (request) =>
      Effect.flatMap(addTask(source, request.branch, prefixFree), (worktree) => onEach(worktree, request)),
    )
  }).pipe(sites.reading(origin))
})

const headOf = ({ site, worktree }: TaskFiles): Effect.Effect<string | undefined, WeftError> =>
  !worktree || isOnDisk(worktree) ? commitOf(site, 'HEAD') : Effect.succeed(worktree.head ?? worktree.base)

/** The commit that was checked out when a turn ended. Released versions stored none, so the commits' times must tell. */
const headAfter = Effect.fnUntraced(function* (files: TaskFiles, turn: Span) {
  const origin = originOf(files.site)
  const [recorded] = yield* resolveAll(origin, [`${turn.head}^{commit}`])
  const head = recorded ?? (yield* headOf(files))
  if (recorded || !head) return head
  const before = `--before=@${Math.floor((turn.endedAt ?? turn.startedAt) / 1000)}`
  return (yield* ask(origin, 'rev-list', '--max-count=1', '--first-parent', before, head)) || files.worktree?.base
})

/** A task with a session's commit and files as they were after the turn that holds `item`, or as they are now. */
export const forkTask = Effect.fnUntraced(function* (session: SessionRecord, item: number | undefined, name: string) {
  const task = yield* taskOf(session.id)
  const files = yield* filesOfSession(task, session)
  const { site, worktree } = files
  const spans = yield* spansOfTask(task.id, site.root)
  const turn =
    item === undefined
      ? undefined
      : spans.findLast((span) => span.sessionId === session.id && (span.item ?? Infinity) <= item)
  if (item !== undefined && !turn) {
    return yield* new WeftError({
      message: 'That turn has no checkpoint, so the fork cannot have the files of that time.',
    })
  }

  return yield* Effect.gen(function* () {
    const final = (turn && (turn.after ?? spans[spans.indexOf(turn) + 1]?.before)) ?? (yield* present(files))
    const head = yield* turn ? headAfter(files, turn) : headOf(files)
    const common = { origin: originOf(site), project: session.project, head, worked: true }
    if (!worktree) {
      const { from, to, edits } = yield* workInFolder(files, turn && { span: turn, files: final })
      // All that is not the task's work is the user's.
      const stored = edits.map(({ path, before, after }) => ({ path, before: after, after: before }))
      const start = from === to ? to : yield* deriveSnapshot(site, to, { stored })
      const snapshots = { first: start, start, final }
      return yield* addTask({ ...common, base: head, target: yield* currentBranch(site), snapshots }, { name })
    }
    // The source's start has moved on if its work was kept, or the user's folder brought in, after that turn.
    const { first, unkept = worktree.snapshots.start } = worktree.snapshots
    const start = (worktree.start?.at ?? 0) <= (turn?.endedAt ?? Infinity) ? unkept : first
    const { base, target, aside, carried } = worktree
    return yield* addTask({ ...common, base, target, aside, carried, snapshots: { first, start, final } }, { name })
  }).pipe((yield* Sites).reading(site))
})

/** A task that starts from the files of a session's folder as they are now. None of those counts as its work. */
export const branchOffTask = Effect.fnUntraced(function* (session: SessionRecord, name: string) {
  const files = yield* filesOfSession(yield* taskOf(session.id), session)
  const { task, site, worktree } = files
  const [base, target] = [yield* headOf(files), worktree?.branch ?? (yield* currentBranch(site))]
  const source = { origin: originOf(site), project: session.project, parent: task.id, base, target, worked: true }
  return yield* (yield* Sites).reading(site)(
    Effect.flatMap(present(files), (final) => addTask({ ...source, snapshots: { final } }, { name })),
  )
})
