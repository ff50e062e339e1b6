import { Effect } from 'effect'
import type { SessionSummary } from '../../common/sessions.ts'
import type { NextAction, Task, TaskCheck, TaskState, Waiting } from '../../common/tasks.ts'
import type { Cost } from '../../common/transcript/index.ts'
import { isAlive } from '../processes/index.ts'
import { parkedSessions, Sessions } from '../sessions/index.ts'
import { Database } from '../storage/database.ts'
import { authorOf, hasMoved, stateOf, type StoredCheck, type TaskRecord } from '../workspace/index.ts'

export function checkOf(
  { version, exact: _exact, refused, runner, ...run }: StoredCheck,
  now = version,
): TaskCheck | null {
  if (runner) return isAlive(runner) ? { ...run, status: 'running' } : null
  if (version !== now) return { ...run, status: 'stale' }
  return { ...run, status: run.exitCode === 0 ? 'passed' : refused ? 'refused' : 'failed' }
}

const isReviewDue = ({ reviewDue }: TaskRecord): boolean => reviewDue !== undefined && isAlive(reviewDue)

function stateFor(
  record: TaskRecord,
  members: readonly SessionSummary[],
  check: TaskCheck | null,
  waiting?: Waiting,
): TaskState {
  const { landing, outcome, turn, worktree } = record
  if (waiting?.reason === 'answer') return 'waiting'
  if (landing && isAlive(landing.runner)) return 'landing'
  const isBusy = members.some(({ id, activity }) => activity !== 'idle' && !(outcome && record.reviews.includes(id)))
  if (isBusy || check?.status === 'running') return 'working'
  if (waiting) return 'waiting'
  if (turn && isAlive(turn.runner)) return 'working'
  if (outcome) return outcome.kind
  if (worktree?.outcome === 'discarded') return 'discarded'
  return isReviewDue(record) ? 'working' : 'ready'
}

function nextFor(task: Omit<Task, 'next'>, { worktree }: TaskRecord, author: SessionSummary): NextAction {
  if (task.waiting?.reason === 'answer') return 'answer'
  if (task.state !== 'ready') return 'none'
  if (worktree && hasMoved(worktree)) return 'locate'
  if (task.unresolved.length > 0) return 'resolve'
  if (worktree?.phase === 'failed' || author.outcome === 'error' || author.outcome === 'interrupted') return 'open'
  if (task.check?.status === 'refused') return 'allow-check'
  if (task.check?.status === 'failed') return 'mend'
  if (task.findings > 0) return 'review'
  if (task.files === 0) return worktree ? 'open' : 'none'
  return !worktree ? 'commit' : worktree.outcome === 'pushed' ? 'none' : 'land'
}

/** Costs in another currency than the first cannot be added, and are left out. */
function sum(costs: readonly (Cost | undefined)[]): Cost | undefined {
  const known = costs.filter((cost) => cost !== undefined)
  const currency = known[0]?.currency
  const amount = known.reduce((total, cost) => total + (cost.currency === currency ? cost.amount : 0), 0)
  return currency === undefined ? undefined : { amount, currency }
}

/** Joins what is stored about tasks with what their sessions are doing. It starts no program. */
export const describeTasks = Effect.fnUntraced(function* (
  records: readonly TaskRecord[],
  conflictsOf: (id: string) => readonly string[],
) {
  const ids = records.flatMap(({ sessions }) => sessions)
  const summaries = new Map((yield* (yield* Sessions).summaries(ids)).map((summary) => [summary.id, summary]))
  const { parked, findings, costs } = yield* (yield* Database).read((sql) => ({
    parked: parkedSessions(sql),
    findings: sql.all<{ id: string; count: number }>(
      'SELECT task_id AS id, count(*) AS count FROM review_comments WHERE agent IS NOT NULL GROUP BY task_id',
    ),
    costs: new Map(
      sql
        .all<{ id: string; cost: string | null }>(
          `SELECT session_id AS id, rest -> '$.context.cost' AS cost FROM session_controls WHERE session_id IN (SELECT value FROM json_each(?))`,
          JSON.stringify(ids),
        )
        .flatMap(({ id, cost }) => (cost ? [[id, JSON.parse(cost) as Cost] as const] : [])),
    ),
  }))

  return records.flatMap((record): Task[] => {
    const { id, sessions, reviews, parent, worktree, measure, outcome, landing } = record
    const members = sessions.flatMap((each) => summaries.get(each) ?? [])
    const [first] = members
    const author = summaries.get(authorOf(record))
    if (!first || !author) return []
    const { reason, message, until } = parked.find(({ sessionId }) => sessions.includes(sessionId)) ?? {}
    const asks = members.some(({ activity }) => activity === 'waiting')
    const waiting: Waiting | undefined = asks ? { reason: 'answer' } : reason && { reason, message, until }
    const check = record.check
      ? checkOf(record.check, outcome?.kind === 'landed' ? outcome.version : measure?.version)
      : null
    const state = stateFor(record, members, check, waiting)
    const family = [record, ...records.filter((other) => other.parent === id)]
    const task: Omit<Task, 'next'> = {
      id,
      title: first.title,
      project: author.project,
      sessions,
      reviews,
      sessionId: author.id,
      agent: author.agent,
      parent,
      group: first.group,
      worktree: worktree && stateOf(worktree),
      branch: worktree?.branch ?? null,
      target: worktree?.target ?? null,
      state,
      waiting: state === 'waiting' ? waiting : undefined,
      landing: landing && isAlive(landing.runner) ? landing.step : undefined,
      inReview:
        author.activity === 'idle' &&
        (isReviewDue(record) || members.some((each) => reviews.includes(each.id) && each.activity !== 'idle')),
      findings: findings.find((each) => each.id === id)?.count ?? 0,
      problem: record.problem,
      landed:
        outcome?.kind === 'landed'
          ? { commit: outcome.commit, at: outcome.at, undoable: outcome.byWeft && !!outcome.previous }
          : undefined,
      added: measure?.added ?? 0,
      removed: measure?.removed ?? 0,
      files: measure?.files ?? 0,
      version: [measure?.version, measure?.base, outcome?.kind, worktree?.phase].join(),
      behind: measure?.behind ?? 0,
      check,
      conflictsWith: conflictsOf(id),
      targetConflicts: measure?.targetConflicts ?? [],
      unresolved: measure?.unresolved ?? [],
      cost: sum(family.flatMap((each) => each.sessions.map((session) => costs.get(session)))),
      createdAt: record.createdAt,
      updatedAt: Math.max(outcome?.kind === 'landed' ? outcome.at : 0, ...members.map(({ updatedAt }) => updatedAt)),
    }
    return [{ ...task, next: nextFor(task, record, author) }]
  })
})
