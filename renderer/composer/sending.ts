import { create } from 'zustand'
import { messageOf, WeftError } from '../../common/errors.ts'
import type { SessionState } from '../../common/sessions.ts'
import type { Failure } from '../../common/transcript/index.ts'
import { askToNotify, getDraft, loadDraft, sendDraft, setDraft } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { followLatest } from '../transcript/index.ts'
import { readAttachment, toBlocks, toDraft } from './attachments.ts'

interface Contact {
  readonly connecting?: boolean
  /** Why the agent did not start, or the message did not go. */
  readonly failure?: Failure
}

/** Outside React, because an agent can fail to start while its tab is hidden. */
const useContacts = create<Readonly<Record<string, Contact | undefined>>>(() => ({}))

export const useContact = (sessionId: string): Contact => useContacts((contacts) => contacts[sessionId]) ?? {}

function update(sessionId: string, change: Contact): void {
  useContacts.setState((contacts) => ({ [sessionId]: { ...contacts[sessionId], ...change } }))
}

export function clearFailure(sessionId: string): void {
  update(sessionId, { failure: undefined })
}

function fail(sessionId: string, error: unknown): void {
  update(sessionId, { failure: error instanceof WeftError ? error : { message: messageOf(error) } })
}

/** Starts the agent ahead of a prompt, so that its commands and options are known and the first answer comes sooner. */
export function connectAgent(sessionId: string): void {
  if (useContacts.getState()[sessionId]?.connecting) return
  update(sessionId, { connecting: true, failure: undefined })
  call('sessions.connect', { sessionId })
    .catch((error: unknown) => fail(sessionId, error))
    .finally(() => update(sessionId, { connecting: false }))
}

/**
 * Some agents take a prompt and only then ask for a login or a model. This puts such a prompt back into an empty box, so
 * that it can be sent again once the cause is put right. It asks main, since the window's own state may lag by a turn.
 */
async function takeBackIfRefused(sessionId: string): Promise<void> {
  const { outcome } = await call('sessions.awaitRest', { sessionId })
  if (outcome !== 'error') return
  const { items } = await call('journal.page', { sessionId, count: 5 })
  const [prompt, finish] = items.filter(({ type }) => type !== 'update').slice(-2)
  if (prompt?.type !== 'prompt' || prompt.automatic || finish?.type !== 'finish' || !finish.failure?.fix) return
  // The tab may have been closed meanwhile.
  await loadDraft(sessionId)
  const { text, attachments } = getDraft(sessionId)
  if (!text && attachments.length === 0) setDraft(sessionId, toDraft(prompt.blocks))
}

export async function send(sessionId: string, accepts: SessionState['accepts']): Promise<void> {
  try {
    const blocks = toBlocks(getDraft(sessionId), accepts)
    if (blocks.length === 0) return
    clearFailure(sessionId)
    askToNotify()
    followLatest(sessionId)
    await sendDraft(sessionId, () => call('sessions.prompt', { sessionId, blocks }))
    // A lost connection or a deleted session is no failure to send, and the prompt is in the transcript.
    takeBackIfRefused(sessionId).catch(() => {})
  } catch (error) {
    fail(sessionId, error)
  }
}

export async function attachFiles(sessionId: string, files: readonly File[]): Promise<void> {
  for (const file of files) {
    try {
      const block = await readAttachment(file, getDraft(sessionId).attachments)
      setDraft(sessionId, { attachments: [...getDraft(sessionId).attachments, block] })
    } catch (error) {
      fail(sessionId, error)
    }
  }
}
