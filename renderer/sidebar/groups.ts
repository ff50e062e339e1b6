import type { SessionSummary } from '../../common/sessions.ts'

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
