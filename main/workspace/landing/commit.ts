import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import type { Author, CommitPlan } from '../../../common/workspace.ts'
import { ownSpans, type Step, stepsSince } from '../checkpoints/authors.ts'
import { requireUnchanged } from '../checkpoints/record.ts'
import { isMisspelt, parentsOf } from '../disk.ts'
import { commitOf, committedIds, currentBranch, emptyTree, uncommitted } from '../git/repository.ts'
import { ask, asFields, git, gitAsUser, literal, PLAIN_DIFF } from '../git/run.ts'
import { filesOfSession, requireIdle } from '../session-files.ts'
import { Sites } from '../sites.ts'
import { PATCH_LIMIT, rawEdits } from '../snapshots/diff.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import { inStore, type Site } from '../snapshots/store.ts'
import { worktreeOf } from '../worktrees/rows.ts'
import { Worktrees } from '../worktrees/worktrees.ts'

/** Git prints one for each file, which buries the reason for a failure. */
const LINE_ENDING_WARNING = /warning: .*LF will be replaced by .*\n/g

const openFiles = Effect.fnUntraced(function* (session: SessionRecord) {
  const worktree = yield* worktreeOf(session)
  if (worktree?.phase === 'closed') yield* (yield* Worktrees).ready(worktree.root)
  return yield* filesOfSession(session)
})

/** Gives a test of whether a file, by the id that it has in a snapshot, is as the last commit has it. */
const committedIn = Effect.fnUntraced(function* (site: Site) {
  const ids = yield* committedIds(site, 'HEAD')
  return Effect.fnUntraced(function* (path: string, id: string | undefined) {
    if (id === undefined || !ids.has(path) || ids.get(path) === id) return ids.get(path) === id
    // A snapshot has the bytes on disk, which line endings or a filter can make differ from the commit's.
    const { bytes } = yield* inStore(site, ['cat-file', 'blob', id])
    const cleaned = yield* Effect.option(git(site, ['hash-object', '--stdin', `--path=${path}`], { input: bytes }))
    return cleaned._tag === 'Some' && cleaned.value.text.trim() === ids.get(path)
  })
})

/** A file is the session's alone when, going back through its changes, the committed version comes before anyone else's. */
const attribute = Effect.fnUntraced(function* (site: Site, steps: readonly Step[], paths: readonly string[]) {
  const isCommitted = yield* committedIn(site)
  const authors = new Map<string, Author>(paths.map((path) => [path, 'others']))
  const open = new Set(paths)
  for (const { by, from, to, paths: touched } of steps.toReversed()) {
    const relevant = touched.filter((path) => open.has(path))
    if (relevant.length === 0) continue
    if (by !== 'session') {
      for (const path of relevant) open.delete(path)
      continue
    }
    for (const { path, before } of yield* rawEdits(site, from, to)) {
      if (!open.has(path) || !(yield* isCommitted(path, before?.id))) continue
      authors.set(path, 'session')
      open.delete(path)
    }
  }
  for (const path of steps.flatMap((step) => (step.by === 'session' || step.by === 'both' ? step.paths : []))) {
    if (authors.get(path) === 'others') authors.set(path, 'both')
  }
  return authors
})

/** Every uncommitted file, and whether committing it would take along work that is not the session's. */
export const planCommit = Effect.fnUntraced(function* (session: SessionRecord) {
  const files = yield* openFiles(session)
  const { site } = files
  const seen = yield* (yield* Sites).locked(site)(takeSnapshot(site))
  const changed = yield* uncommitted(site)
  const steps = yield* stepsSince(site, yield* ownSpans(session, files), seen)
  const authors = yield* attribute(
    site,
    steps,
    changed.map(({ path }) => path),
  )
  // Committing replaces the staged version, which may be all that is left of an edit of the user's.
  for (const { path, partlyStaged } of files.worktree ? [] : changed) {
    if (partlyStaged && authors.get(path) === 'session') authors.set(path, 'both')
  }
  const plan: CommitPlan = {
    branch: (yield* currentBranch(site)) ?? null,
    seen,
    files: changed.map(({ path, status }) => ({ path, status, author: authors.get(path) ?? 'others' })),
  }
  return plan
})

export const commitPatch = Effect.fnUntraced(function* (session: SessionRecord, path: string) {
  const { site } = yield* filesOfSession(session)
  const file = (yield* uncommitted(site)).find((each) => each.path === path)
  if (!file) return ''
  const subject = file.untracked
    ? ['--no-index', '--', '/dev/null', path]
    : [(yield* commitOf(site, 'HEAD')) ?? (yield* emptyTree(site)), '--', literal(path)]
  const options = { accept: (status: number) => status === 1, limit: PATCH_LIMIT }
  return (yield* git(site, ['diff', ...PLAIN_DIFF, ...subject], options)).text
})

/** Commits just `paths`, with the user's hooks and identity. Whatever else the user has staged stays staged. */
export const commit = Effect.fnUntraced(function* (
  session: SessionRecord,
  { message, seen, paths }: { message: string; seen: string; paths: readonly string[] },
) {
  const { site, worktree } = yield* openFiles(session)
  yield* requireIdle(worktree?.sessions ?? [session.id])
  const misspelt = paths.find(isMisspelt)
  if (misspelt) {
    return yield* new WeftError({
      message: `The name ${misspelt} is not UTF-8, so nothing was committed. Leave it out, rename it, or commit it from a terminal.`,
    })
  }
  const chosen = new Set(paths)
  yield* requireUnchanged(site, seen, yield* (yield* Sites).locked(site)(takeSnapshot(site)), chosen)
  const files = (yield* uncommitted(site)).filter(({ path }) => chosen.has(path))
  if (files.length === 0) return yield* new WeftError({ message: 'Those files have nothing to commit.' })

  const onPaths = (args: string[], some: typeof files, run = git): ReturnType<typeof git> =>
    run(site, [...args, '--pathspec-from-file=-', '--pathspec-file-nul'], {
      input: asFields(some.map(({ path }) => literal(path))),
    })
  // Git commits a new file by name only once it knows of it.
  const untracked = files.filter((file) => file.untracked)
  if (untracked.length > 0) yield* onPaths(['add', '--intent-to-add'], untracked)
  // Git refuses the name of a file that has become a folder, and drops that file by itself for those inside.
  const folders = new Set(files.flatMap(({ path, status }) => (status === 'deleted' ? [] : [...parentsOf(path)])))
  const named = files.filter(({ path, status }) => status !== 'deleted' || !folders.has(path))
  yield* onPaths(['commit', '--quiet', '--only', '--message', message], named, gitAsUser).pipe(
    Effect.mapError((error) => new WeftError({ message: error.message.replace(LINE_ENDING_WARNING, '') })),
    Effect.onError(() =>
      untracked.length > 0 ? Effect.ignore(onPaths(['rm', '--quiet', '--cached'], untracked)) : Effect.void,
    ),
  )
  return (yield* ask(site, 'rev-parse', '--short', 'HEAD')) ?? ''
})
