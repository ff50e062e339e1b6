import { demoAgent } from '../../common/bundled-agents.ts'
import type { SessionSummary } from '../../common/sessions.ts'
import { activeSessionId, getSession, shortPath, until, useEnvironment, useSessionStore } from '../app/index.ts'

const isOwnProject = (session: SessionSummary | undefined): session is SessionSummary =>
  session !== undefined && session.agent !== demoAgent?.id

export const recentProjects = (sessions: readonly SessionSummary[]): string[] =>
  [...new Set(sessions.filter(isOwnProject).map((session) => session.project))].slice(0, 12)

/** The session that a new one takes after: the present one, or else the latest. */
export const latestSession = (): SessionSummary | undefined =>
  [getSession(activeSessionId() ?? ''), ...useSessionStore.getState().list].find(isOwnProject)

/** Resolves once there is a folder to propose. A dialog can be asked for sooner, in the window's first moments. */
export async function foldersKnown(): Promise<void> {
  await until(useEnvironment, ({ host }) => host !== undefined)
  await until(useSessionStore, ({ loaded }) => loaded)
}

/** The folder to propose for a new session. */
export const likelyFolder = (): string =>
  shortPath(latestSession()?.project ?? useEnvironment.getState().host?.startFolder ?? '')
