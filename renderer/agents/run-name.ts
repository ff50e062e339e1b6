import type { SessionSummary } from '../../common/sessions.ts'
import { useSessionStore } from '../app/index.ts'
import { useAgentName } from './use-agents.ts'

/** The name of a session's agent, with a number when that agent has several runs in the same fan-out. */
export function useRunName(session: Pick<SessionSummary, 'id' | 'agent' | 'group'> | undefined): string {
  const name = useAgentName(session?.agent ?? '')
  const number = useSessionStore(({ list }) => {
    if (!session?.group) return 0
    const twins = list
      .filter(({ group, agent }) => group === session.group && agent === session.agent)
      .sort((a, b) => a.createdAt - b.createdAt || a.id.localeCompare(b.id))
    return twins.length > 1 ? twins.findIndex(({ id }) => id === session.id) + 1 : 0
  })
  return number > 0 ? `${name} ${number}` : name
}
