import type { Mention } from '../../common/mentions.ts'
import { oneLine } from '../../common/one-line.ts'
import { searchable } from '../../common/search-text.ts'
import { useAgents } from '../agents/index.ts'
import { getSession, useSettings } from '../app/index.ts'
import { useFeed } from '../connection/index.ts'

const mostOfEach = 4
const nameLength = 40

/** The agents and the project's other sessions that match what follows an `@`, each with the agent to picture it by. */
export function useMentions(sessionId: string, query: string | undefined): (Mention & { readonly agent: string })[] {
  const offered = useSettings()?.settings.agentTools?.enabled !== false && query !== undefined
  const filter = { project: getSession(sessionId)?.project, archived: false }
  const sessions = useFeed('history.list', offered ? { filter, title: query, limit: mostOfEach + 1 } : undefined).value
  const agents = useAgents()
  if (!offered) return []

  return [
    ...(agents ?? [])
      .filter(
        ({ id, name, status, demo }) =>
          status === 'ready' && !demo && searchable(`${id} ${name}`).includes(searchable(query)),
      )
      .slice(0, mostOfEach)
      .map(({ id }) => ({ kind: 'agent' as const, id, name: id, agent: id })),
    ...(sessions ?? [])
      .filter(({ id, title }) => id !== sessionId && title)
      .slice(0, mostOfEach)
      .map(({ id, title, agent }) => ({ kind: 'session' as const, id, name: oneLine(title, nameLength), agent })),
  ]
}
