import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'
import { REVIEW_TOOL } from '../../common/reviews.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { opensTurn } from '../../common/transcript/index.ts'
import { type HandOffPurpose, pathsOf } from '../../common/workspace.ts'
import { Agents } from '../agents/index.ts'
import { Journal } from '../history/index.ts'
import { type NewSession, Sessions } from '../sessions/index.ts'
import { Secrets } from '../settings/index.ts'
import { createSessionIn } from '../tasks/index.ts'
import {
  abridge,
  ACCOUNT_LIMIT,
  accountOf,
  changesOf,
  filesOfTask,
  forkTask,
  joinTask,
  patchOf,
  slugOf,
  taskOf,
  upToDate,
  Worktrees,
} from '../workspace/index.ts'

const DIFF_LIMIT = 60_000
const REVIEWED_FILES = 200
/** Leaves room for what the user adds to an account. */
const CARRIED_LIMIT = 2 * (ACCOUNT_LIMIT + DIFF_LIMIT)
const REVIEW_PROMPT = `Review these changes. Look for bugs, missed cases and anything that does not do what was asked. Read the files where you need to, and change nothing. Put each finding on its line with the tool ${REVIEW_TOOL} of the weft MCP server, and then sum them up. Without that tool, list them with file and line.`
const TITLES: Record<HandOffPurpose, string> = { continue: '', fork: 'Fork: ', review: 'Review: ' }

const diffForReview = Effect.fnUntraced(function* (session: SessionRecord) {
  const task = yield* taskOf(session.id)
  const { root, from, to, files } = yield* changesOf(task)
  if (files.length === 0)
    return yield* new WeftError({ message: 'This task has changed no files, so there is nothing to review.' })
  const shown = files.slice(0, REVIEWED_FILES)
  const patch = yield* patchOf((yield* filesOfTask(task)).site, from, to, shown.flatMap(pathsOf))
  const names = abridge(files.map(({ path, status }) => `- ${path} (${status})`).join('\n'), 6000)
  return `These files changed, in ${root}:\n${names}\n\nThe diff:\n${abridge(patch, DIFF_LIMIT)}`
})

/** What a hand-off would carry, for the user to see and edit. */
export const accountFor = Effect.fnUntraced(function* (
  session: SessionRecord,
  { item, review }: { item?: number; review?: boolean },
) {
  const items = yield* (yield* Journal).items(session.id)
  const next = item === undefined ? undefined : items.find((each) => opensTurn(each) && each.index > item)
  // A session that was handed an account and has not yet run passes that account on.
  const account =
    accountOf(items.filter(({ index }) => index < (next?.index ?? Infinity))) ||
    (yield* (yield* Sessions).notesFor(session.id))
  return review ? `${account}\n\n${(yield* Secrets).redactor.text(yield* diffForReview(session))}`.trim() : account
})

interface HandOff {
  readonly agent: string
  readonly account: string
  readonly purpose: HandOffPurpose
  readonly item?: number
  readonly worktree?: boolean
}

/** A hand-off or a review joins the task. A fork starts one, unless it stays in the task's worktree. */
const createFollower = Effect.fnUntraced(function* (
  source: SessionRecord,
  request: NewSession,
  { purpose, item, worktree }: HandOff,
) {
  if (worktree) {
    const own = yield* forkTask(source, item, `${slugOf(source.title) || 'task'}-fork`)
    return yield* Effect.tap(createSessionIn(own, request), () => Worktrees.use((worktrees) => worktrees.start(own)))
  }
  const task = yield* upToDate(yield* taskOf(source.id))
  const isReview = purpose === 'review'
  // Work that was kept or has landed is reviewed where it now is.
  if (task.worktree && !(isReview && task.outcome)) return yield* createSessionIn(task.worktree, request, isReview)
  const session = yield* (yield* Sessions).create({
    ...request,
    cwd: task.worktree?.project ?? source.cwd,
    project: source.project,
  })
  if (purpose !== 'fork') yield* joinTask(task.id, session.id, isReview)
  return session
})

/** Makes the session that takes over, on the same files unless a fork asks for its own. A review starts at once. */
export const handOff = Effect.fnUntraced(function* (source: SessionRecord, how: HandOff) {
  const { agent, account, purpose } = how
  if (account.length > CARRIED_LIMIT) {
    return yield* new WeftError({ message: `The account is longer than ${CARRIED_LIMIT} characters. Shorten it.` })
  }
  if ((yield* (yield* Agents).require(agent)).demo)
    return yield* new WeftError({ message: 'The tour follows a script, and cannot take a session over.' })
  const sessions = yield* Sessions
  const request: NewSession = {
    agent,
    title: source.title && TITLES[purpose] + source.title,
    notes: account.trim() ? [{ kind: 'account', text: account.trim() }] : [],
    group: purpose === 'continue' && source.worktree ? source.group : undefined,
    preset: purpose === 'review' ? 'read-only' : source.preset,
    choices: agent === source.agent && purpose === 'fork' ? source.choices : undefined,
  }
  const session = yield* createFollower(source, request, how)
  if (purpose === 'review') {
    yield* Effect.tapError(sessions.prompt(session.id, [{ type: 'text', text: REVIEW_PROMPT }]), () =>
      Effect.ignore(sessions.delete(session.id)),
    )
  }
  return session.id
})
