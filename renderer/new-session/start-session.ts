import { loadDraft, openSession, setDraft } from '../app/index.ts'
import { connectAgent, send } from '../composer/index.ts'
import { call } from '../connection/index.ts'
import { tourAgent } from '../folders/index.ts'

/** Opens a session that was just made, and starts its agent so that it is ready by the first prompt. */
export function enterNewSession(sessionId: string): void {
  openSession(sessionId)
  connectAgent(sessionId)
}

export async function startTour(): Promise<void> {
  const { id } = await call('sessions.create', { agent: tourAgent })
  openSession(id)
  await loadDraft(id)
  setDraft(id, { text: 'Show me around' })
  await send(id, undefined)
}
