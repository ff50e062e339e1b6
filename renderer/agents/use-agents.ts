import { useEffect } from 'react'
import { create } from 'zustand'
import type { AgentInfo } from '../../common/agents.ts'
import { subscribe } from '../connection/index.ts'

const useList = create<readonly AgentInfo[] | undefined>(() => undefined)
let following = false

function follow(): void {
  if (following) return
  following = true
  subscribe('agents.list', () => ({}), { onValue: (agents) => useList.setState(agents, true) })
}

/** Every agent that Weft knows of, the missing ones too. Undefined until the first answer. */
export function useAgents(): readonly AgentInfo[] | undefined {
  useEffect(follow, [])
  return useList()
}

/** Gives an agent's name for display. A session's agent may be gone from the settings, and then its id stands in. */
export function useAgentNames(): (id: string) => string {
  const agents = useAgents()
  return (id) => agents?.find((agent) => agent.id === id)?.name ?? id
}

export const useAgentName = (id: string): string => useAgentNames()(id)
