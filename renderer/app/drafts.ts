import { create } from 'zustand'
import type { PromptBlock } from '../../common/transcript/index.ts'
import { onSessionRemoved } from './sessions.ts'
import { readStored, writeStored } from './stored.ts'

export interface Draft {
  readonly text: string
  readonly attachments: readonly PromptBlock[]
}

interface MessageBox {
  readonly draft: Draft
  /** Drafts that have left the box and that main has not yet accepted. */
  readonly sending: readonly Draft[]
}

const emptyBox: MessageBox = { draft: { text: '', attachments: [] }, sending: [] }
const useBoxes = create<Readonly<Record<string, MessageBox | undefined>>>(() => ({}))
const loads = new Map<string, Promise<void>>()

const getBox = (sessionId: string): MessageBox => useBoxes.getState()[sessionId] ?? emptyBox

export const getDraft = (sessionId: string): Draft => getBox(sessionId).draft

/** One value from the draft, so that a key press redraws only what it changes. */
export const useDraftValue = <T>(sessionId: string, select: (draft: Draft) => T): T =>
  useBoxes((boxes) => select((boxes[sessionId] ?? emptyBox).draft))

export const useSendingDrafts = (sessionId: string): readonly Draft[] =>
  useBoxes((boxes) => (boxes[sessionId] ?? emptyBox).sending)

const join = (...drafts: readonly Draft[]): Draft => ({
  text: drafts.flatMap(({ text }) => text || []).join('\n\n'),
  attachments: drafts.flatMap(({ attachments }) => attachments),
})

/** The text and the attachments are stored apart, so that typing does not write the images again. */
function setBox(sessionId: string, box: MessageBox, changed = ['text', 'attachments']): void {
  useBoxes.setState({ [sessionId]: box })
  const kept = join(...box.sending, box.draft)
  for (const field of changed as (keyof Draft)[]) {
    writeStored(`draft.${field}`, () => (kept[field].length > 0 ? kept[field] : undefined), sessionId)
  }
}

export function setDraft(sessionId: string, change: Partial<Draft>): void {
  const box = getBox(sessionId)
  setBox(sessionId, { ...box, draft: { ...box.draft, ...change } }, Object.keys(change))
}

/** Puts `earlier` ahead of whatever has been typed since. */
export function restoreDraft(sessionId: string, earlier: Draft): void {
  setDraft(sessionId, join(earlier, getDraft(sessionId)))
}

/** Empties the box at once, but keeps the draft on disk until `deliver` succeeds, and puts it back if that fails. */
export async function sendDraft<A>(sessionId: string, deliver: () => Promise<A>): Promise<A> {
  const { draft, sending } = getBox(sessionId)
  setBox(sessionId, { draft: emptyBox.draft, sending: [...sending, draft] })
  try {
    return await deliver()
  } catch (error) {
    restoreDraft(sessionId, draft)
    throw error
  } finally {
    const box = getBox(sessionId)
    setBox(sessionId, { ...box, sending: box.sending.filter((other) => other !== draft) })
  }
}

async function readDraft(sessionId: string): Promise<void> {
  const [text = '', attachments = []] = await Promise.all([
    readStored<string>('draft.text', sessionId),
    readStored<PromptBlock[]>('draft.attachments', sessionId),
  ])
  if (text || attachments.length > 0) restoreDraft(sessionId, { text, attachments })
}

export function loadDraft(sessionId: string): Promise<void> {
  const load = loads.get(sessionId) ?? readDraft(sessionId)
  loads.set(sessionId, load)
  return load
}

/** Frees the memory of a draft. The stored one stays. */
export function unloadDraft(sessionId: string): void {
  if (getBox(sessionId).sending.length > 0) return
  loads.delete(sessionId)
  useBoxes.setState({ [sessionId]: undefined })
}

/** Adds a paragraph to the session's message box. */
export function addToDraft(sessionId: string, text: string): void {
  void loadDraft(sessionId).then(() => setDraft(sessionId, join(getDraft(sessionId), { text, attachments: [] })))
}

onSessionRemoved(unloadDraft)
