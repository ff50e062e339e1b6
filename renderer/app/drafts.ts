import { create } from 'zustand'
import type { PromptBlock } from '../../common/transcript/index.ts'
import { onSessionRemoved } from './sessions.ts'
import { readStored, writeStored } from './stored.ts'

export interface Draft {
  readonly text: string
  readonly attachments: readonly PromptBlock[]
}

export const emptyDraft: Draft = { text: '', attachments: [] }

const useDrafts = create<Readonly<Record<string, Draft | undefined>>>(() => ({}))
const loads = new Map<string, Promise<void>>()

export const getDraft = (sessionId: string): Draft => useDrafts.getState()[sessionId] ?? emptyDraft

export const useDraft = (sessionId: string): Draft => useDrafts((drafts) => drafts[sessionId] ?? emptyDraft)

/** The text and the attachments are stored apart, so that typing does not write the images again. */
export function setDraft(sessionId: string, change: Partial<Draft>): void {
  const draft = { ...getDraft(sessionId), ...change }
  useDrafts.setState({ [sessionId]: draft })
  for (const field of ['text', 'attachments'] as const) {
    if (field in change)
      writeStored(`draft.${field}`, () => (draft[field].length ? draft[field] : undefined), sessionId)
  }
}

/** Puts `earlier` ahead of whatever has been typed since. */
export function restoreDraft(sessionId: string, earlier: Draft): void {
  const { text, attachments } = getDraft(sessionId)
  setDraft(sessionId, {
    ...(earlier.text && { text: text ? `${earlier.text}\n\n${text}` : earlier.text }),
    ...(earlier.attachments.length > 0 && { attachments: [...earlier.attachments, ...attachments] }),
  })
}

async function readDraft(sessionId: string): Promise<void> {
  const [text = '', attachments = []] = await Promise.all([
    readStored<string>('draft.text', sessionId),
    readStored<PromptBlock[]>('draft.attachments', sessionId),
  ])
  if (useDrafts.getState()[sessionId]) restoreDraft(sessionId, { text, attachments })
  else useDrafts.setState({ [sessionId]: { text, attachments } })
}

export function loadDraft(sessionId: string): Promise<void> {
  const load = loads.get(sessionId) ?? readDraft(sessionId)
  loads.set(sessionId, load)
  return load
}

/** Adds a paragraph to the session's message box. */
export function addToDraft(sessionId: string, addition: string): void {
  void loadDraft(sessionId).then(() => {
    const { text } = getDraft(sessionId)
    setDraft(sessionId, { text: text ? `${text}\n\n${addition}` : addition })
  })
}

/** Frees the memory of a draft. The stored one stays. */
export function unloadDraft(sessionId: string): void {
  loads.delete(sessionId)
  useDrafts.setState(({ [sessionId]: _, ...others }) => others, true)
}

onSessionRemoved(unloadDraft)
