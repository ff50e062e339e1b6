import { useState } from 'react'
import type { AgentInfo } from '../../common/agents.ts'
import { installAdapter, useAgents } from '../agents/index.ts'
import { loadSessions } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { latestSession, likelyFolder } from '../folders/index.ts'
import { useWorktreeChoice, type WorktreeChoice } from '../worktrees/index.ts'
import { isUsable } from './AgentChoice.tsx'
import { rememberHabit, useHabit } from './habits.ts'
import { sendFirstPrompt } from './start-session.ts'

/** What is already decided about a new session. */
export interface Given {
  readonly agent?: string
  readonly folder?: string
  readonly prompt?: string
  /** For a project in which the user has not chosen before. */
  readonly worktree?: boolean
  /** Called instead of opening the session. */
  readonly onStarted?: (folder: string) => void
}

interface Start {
  /** Unknown at first. */
  readonly agents?: readonly AgentInfo[]
  readonly agent?: AgentInfo
  readonly folder: string
  readonly worktree: WorktreeChoice
  readonly setAgent: (agent: string) => void
  readonly setFolder: (folder: string) => void
  /** Makes the session, sends it the prompt if there is one, and gives its id. */
  readonly begin: (prompt: string) => Promise<string>
}

/** The choices for a new session. Those that the user leaves alone are the ones last made in that project. */
export function useStart(given: Given): Start {
  const [picked, setAgent] = useState(given.agent)
  const [folder, setFolder] = useState(() => given.folder ?? likelyFolder())
  const habit = useHabit(folder)
  const worktree = useWorktreeChoice(folder, habit.worktree ?? given.worktree)
  const [latest] = useState(() => latestSession()?.agent)

  // Some twenty agents are known, and most are not installed.
  const agents = useAgents()
    ?.filter(({ status, kind, lacksAdapter }) => status !== 'missing' || kind === 'custom' || lacksAdapter)
    .sort((a, b) => Number(isUsable(b)) - Number(isUsable(a)) || Number(!!a.demo) - Number(!!b.demo))
  const agent = agents?.find(({ id }) => id === (picked ?? habit.agent ?? latest)) ?? agents?.[0]

  async function create(topic: string): Promise<string> {
    if (!agent) throw new Error('No agent is ready. Set one up in Settings.')
    if (agent.demo) return (await call('sessions.create', { agent: agent.id })).id
    if (agent.lacksAdapter) await installAdapter(agent.id)
    const request = { runs: [{ agent: agent.id }], topic }
    const { sessionIds } = await ((await worktree.isPossible())
      ? worktree.create(request)
      : call('runs.create', { ...request, folder: folder.trim() }))
    rememberHabit(folder, { agent: agent.id, worktree: worktree.wanted })
    return sessionIds[0] ?? ''
  }

  async function begin(prompt: string): Promise<string> {
    const sessionId = await create(prompt)
    await loadSessions([sessionId])
    if (prompt.trim()) void sendFirstPrompt(sessionId, prompt)
    return sessionId
  }

  return { agents, agent, folder, worktree, setAgent, setFolder, begin }
}
