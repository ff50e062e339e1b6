import type { SessionSummary } from '../../common/sessions.ts'
import type { Task } from '../../common/tasks.ts'

export interface SessionGroup {
  /** Undefined for the pinned sessions. */
  readonly project?: string
  readonly sessions: readonly SessionSummary[]
}

const newestCreation = ({ sessions }: SessionGroup): number => Math.max(...sessions.map((session) => session.createdAt))

/**
 * Pinned sessions, then a group per project. Projects go by when they last gained a session, so that they do not swap
 * places under the pointer while agents work. A session with no prompt yet is listed only while it is pinned or has a tab.
 */
export function groupSessions(sessions: readonly SessionSummary[], tabIds: readonly string[]): SessionGroup[] {
  const pinned: SessionSummary[] = []
  const byProject = new Map<string, SessionSummary[]>()
  for (const session of sessions) {
    const listed =
      ((session.title || session.pinned) && !session.archived) ||
      session.activity !== 'idle' ||
      tabIds.includes(session.id)
    if (!listed) continue
    if (session.pinned) pinned.push(session)
    else byProject.set(session.project, [...(byProject.get(session.project) ?? []), session])
  }
  const projects = [...byProject]
    .map(([project, members]) => ({ project, sessions: members }))
    .sort((a, b) => newestCreation(b) - newestCreation(a))
  return pinned.length > 0 ? [{ sessions: pinned }, ...projects] : projects
}

/** The session whose work this one reviews, or that started this one's task. */
export function parentOf(sessionId: string, tasks: ReadonlyMap<string, Task>): string | undefined {
  const task = tasks.get(sessionId)
  return task?.reviews.includes(sessionId) ? task.sessionId : tasks.get(task?.parent ?? '')?.sessionId
}

/** Moves each session under its parent, where that is listed too. `parents` has an entry for each session. */
export function nested(
  sessions: readonly SessionSummary[],
  parents: readonly (string | undefined)[],
): { readonly session: SessionSummary; readonly inner: boolean }[] {
  const ids = new Set(sessions.map(({ id }) => id))
  const byParent = Map.groupBy(sessions, (_, at) => (ids.has(parents[at] ?? '') ? parents[at] : undefined))
  const under = (parent?: string): ReturnType<typeof nested> =>
    (byParent.get(parent) ?? []).flatMap((session) => [{ session, inner: parent !== undefined }, ...under(session.id)])
  return under()
}
