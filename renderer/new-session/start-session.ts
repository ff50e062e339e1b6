import { demoAgent } from '../../common/bundled-agents.ts'
import { loadDraft, openSession, setDraft } from '../app/index.ts'
import { send } from '../composer/index.ts'
import { call } from '../connection/index.ts'

/** It goes through the session's message box, which keeps it as a draft if the agent cannot start. */
export async function sendFirstPrompt(sessionId: string, text: string): Promise<void> {
  await loadDraft(sessionId)
  setDraft(sessionId, { text })
  await send(sessionId, undefined)
}

export async function startTour(): Promise<void> {
  if (!demoAgent) return
  const { id } = await call('sessions.create', { agent: demoAgent.id })
  openSession(id)
  await sendFirstPrompt(id, 'Show me around')
}
