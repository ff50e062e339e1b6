import { create } from 'zustand'
import { messageOf, WeftError } from '../../common/errors.ts'
import type { SessionState } from '../../common/sessions.ts'
import type { Failure, PromptBlock } from '../../common/transcript/index.ts'
import type { AcceptedPrompt, TurnResult } from '../../common/turns.ts'
import {
  askToNotify,
  getDraft,
  isOnScreen,
  loadDraft,
  openSession,
  restoreDraft,
  sendDraft,
  setDraft,
  setPane,
  useTaskStore,
} from '../app/index.ts'
import { call, subscribe } from '../connection/index.ts'
import { followLatest } from '../transcript/index.ts'
import { toast } from '../ui/index.ts'
import { readAttachment, toBlocks, toDraft } from './attachments.ts'

interface Contact {
  readonly connecting?: boolean
  /** Why the agent did not start, or the message did not go. */
  readonly failure?: Failure
}

/** Outside React, because an agent can fail to start while its tab is hidden. */
const useContacts = create<Readonly<Record<string, Contact | undefined>>>(() => ({}))

export function useContact(sessionId: string): Contact {
  const contact = useContacts((contacts) => contacts[sessionId]) ?? {}
  // The task's bar shows that failure, with its output and what to do next.
  const setUpFailed = useTaskStore(({ byId }) => byId.get(sessionId)?.worktree?.phase === 'failed')
  return setUpFailed ? { ...contact, failure: undefined } : contact
}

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

/** Moves a prompt from the queue back into the box. */
export async function takeBack(sessionId: string, turnId: string): Promise<void> {
  const blocks = await call('sessions.unqueue', { sessionId, turnId })
  if (blocks) restoreDraft(sessionId, toDraft(blocks))
  setPane(sessionId, { wantsFocus: true })
}

/** A prompt that the agent could not start on, or refused for want of a login or a model, goes back into the box. */
async function followResult(
  sessionId: string,
  { turnId, queued }: AcceptedPrompt,
  blocks: readonly PromptBlock[],
): Promise<void> {
  const result = await new Promise<TurnResult>((onValue, onError) => {
    subscribe('sessions.awaitTurn', () => ({ sessionId, turnId }), { onValue, onError })
  })
  if (result.outcome === 'held' && result.failure && !queued) {
    update(sessionId, { failure: result.failure })
    const action = { label: 'Show', run: () => openSession(sessionId) }
    if (!isOnScreen(sessionId)) toast(result.failure.message, { tone: 'danger', action })
    // The tab may have been closed meanwhile.
    await loadDraft(sessionId)
    // The draft is stored before the prompt leaves the queue, so that a crash in between loses nothing.
    restoreDraft(sessionId, toDraft(blocks))
    await call('sessions.unqueue', { sessionId, turnId })
  } else if (result.outcome === 'failed' && result.refused && result.failure.fix) {
    await loadDraft(sessionId)
    const { text, attachments } = getDraft(sessionId)
    if (!text && attachments.length === 0) setDraft(sessionId, toDraft(blocks))
  }
}

export async function send(sessionId: string, accepts: SessionState['accepts']): Promise<void> {
  try {
    const blocks = toBlocks(getDraft(sessionId), accepts)
    if (blocks.length === 0) return
    clearFailure(sessionId)
    askToNotify()
    followLatest(sessionId)
    const accepted = await sendDraft(sessionId, () => call('sessions.prompt', { sessionId, blocks }))
    // Whatever fails now, the prompt is in the transcript or the queue.
    followResult(sessionId, accepted, blocks).catch(() => {})
  } catch (error) {
    fail(sessionId, error)
  }
}

export async function retry(sessionId: string): Promise<void> {
  try {
    clearFailure(sessionId)
    followLatest(sessionId)
    // A refused prompt may have been put back in the box, from where it would be sent a second time.
    const [last] = await call('journal.prompts', { sessionId })
    if (getDraft(sessionId).text === last?.text) setDraft(sessionId, { text: '', attachments: [] })
    await call('sessions.retry', { sessionId })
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
