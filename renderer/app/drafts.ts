import { create } from 'zustand'
import type { PromptBlock } from '../../common/transcript/index.ts'
import { overSocket, useConnectionStatus } from '../connection/index.ts'
import { dropSpare, keepSpare, takeSpare } from './draft-spares.ts'
import { onSessionRemoved } from './sessions.ts'
import { isStored, readStored, saveAll, watchStored, writeStored } from './stored.ts'

export interface Draft {
  readonly text: string
  readonly attachments: readonly PromptBlock[]
}

interface MessageBox {
  readonly draft: Draft
  /** Drafts that have left the box and that main has not yet accepted. */
  readonly sending: readonly Draft[]
  /** The user has written here. Until then the box shows whatever another window stores. */
  readonly written?: boolean
  /** The draft of another window, which is stored in place of this one. */
  readonly displacedBy?: Draft
}

const emptyBox: MessageBox = { draft: { text: '', attachments: [] }, sending: [] }
const useBoxes = create<Readonly<Record<string, MessageBox | undefined>>>(() => ({}))
const loads = new Map<string, { readonly loaded: Promise<void>; readonly unwatch: () => void }>()

const getBox = (sessionId: string): MessageBox => useBoxes.getState()[sessionId] ?? emptyBox

export const getDraft = (sessionId: string): Draft => getBox(sessionId).draft

/** One value from the draft, so that a key press redraws only what it changes. */
export const useDraftValue = <T>(sessionId: string, select: (draft: Draft) => T): T =>
  useBoxes((boxes) => select((boxes[sessionId] ?? emptyBox).draft))

/** Calls `listener` with the draft now and after each change, until the returned function is called. */
export function watchDraft(sessionId: string, listener: (draft: Draft) => void): () => void {
  listener(getDraft(sessionId))
  return useBoxes.subscribe(() => listener(getDraft(sessionId)))
}

export const useSendingDrafts = (sessionId: string): readonly Draft[] =>
  useBoxes((boxes) => (boxes[sessionId] ?? emptyBox).sending)

const join = (...drafts: readonly Draft[]): Draft => ({
  text: drafts.flatMap(({ text }) => text || []).join('\n\n'),
  attachments: drafts.flatMap(({ attachments }) => attachments),
})

const isEmpty = ({ text, attachments }: Draft): boolean => !text && attachments.length === 0

/** Joins two drafts, unless one is the other at a later time. */
function merge(first: Draft, second: Draft): Draft {
  const attachments = [...first.attachments, ...second.attachments]
  const longer = [first, second].find(({ text }) => text.includes(first.text) && text.includes(second.text))
  return {
    text: (longer ?? join(first, second)).text,
    attachments: [...new Map(attachments.map((block) => [JSON.stringify(block), block])).values()],
  }
}

const keptOf = ({ sending, draft }: MessageBox): Draft => join(...sending, draft)

/** The text and the attachments are stored apart, so that typing does not write the images again. */
function setBox(sessionId: string, box: MessageBox, changed = ['text', 'attachments']): void {
  const kept = keptOf(box)
  useBoxes.setState({ [sessionId]: { ...box, written: !isEmpty(kept), displacedBy: undefined } })
  if (useConnectionStatus.getState() === 'lost') keepSpare(sessionId, kept)
  for (const field of (box.displacedBy ? ['text', 'attachments'] : changed) as (keyof Draft)[]) {
    writeStored(`draft.${field}`, () => (kept[field].length > 0 ? kept[field] : undefined), sessionId)
  }
}

export function setDraft(sessionId: string, change: Partial<Draft>): void {
  const box = getBox(sessionId)
  setBox(sessionId, { ...box, draft: { ...box.draft, ...change } }, Object.keys(change))
}

/** Puts `earlier` ahead of whatever has been typed since. It may exist nowhere else, so it is stored at once. */
export function restoreDraft(sessionId: string, earlier: Draft): void {
  setDraft(sessionId, join(earlier, getDraft(sessionId)))
  saveAll()
}

/** Empties the box at once, but keeps the draft on disk until `deliver` succeeds, and puts it back if that fails. */
export async function sendDraft<A>(sessionId: string, deliver: () => Promise<A>): Promise<A> {
  const { draft, sending } = getBox(sessionId)
  setBox(sessionId, { draft: emptyBox.draft, sending: [...sending, draft] })
  try {
    return await deliver()
  } catch (error) {
    setDraft(sessionId, join(draft, getDraft(sessionId)))
    throw error
  } finally {
    const box = getBox(sessionId)
    setBox(sessionId, { ...box, sending: box.sending.filter((other) => other !== draft) })
    saveAll()
  }
}

async function readDraft(sessionId: string): Promise<Draft> {
  const [text = '', attachments = []] = await Promise.all([
    readStored<string>('draft.text', sessionId),
    readStored<PromptBlock[]>('draft.attachments', sessionId),
  ])
  return { text, attachments }
}

/** What the user has written in this window stays, whatever another window does with the stored draft. */
async function followOtherWindow(sessionId: string): Promise<void> {
  const theirs = await readDraft(sessionId)
  const box = getBox(sessionId)
  if (!loads.has(sessionId) || !isStored('draft.text', sessionId)) return
  if (!box.written) useBoxes.setState({ [sessionId]: { ...box, draft: theirs } })
  else if (isEmpty(theirs)) setBox(sessionId, box)
  else if (theirs.text !== keptOf(box).text) useBoxes.setState({ [sessionId]: { ...box, displacedBy: theirs } })
}

async function readAtFirst(sessionId: string): Promise<void> {
  const stored = await readDraft(sessionId)
  const spare = takeSpare<Draft>(sessionId)
  const earlier = spare ? merge(stored, spare) : stored
  if (spare || getBox(sessionId).written) restoreDraft(sessionId, earlier)
  else useBoxes.setState({ [sessionId]: { ...getBox(sessionId), draft: earlier } })
}

export function loadDraft(sessionId: string): Promise<void> {
  const known = loads.get(sessionId)
  if (known) return known.loaded
  const loaded = readAtFirst(sessionId)
  const unwatch = watchStored('draft.text', sessionId, () => void loaded.then(() => followOtherWindow(sessionId)))
  loads.set(sessionId, { loaded, unwatch })
  return loaded
}

/** If another window has stored its draft over this one, stores both together so that neither is lost. */
function storeDisplaced(sessionId: string): void {
  const box = getBox(sessionId)
  if (box.displacedBy) setBox(sessionId, { ...box, draft: merge(box.displacedBy, box.draft) })
}

/** Frees the memory of a draft. The stored one stays. */
export function unloadDraft(sessionId: string): void {
  if (getBox(sessionId).sending.length > 0) return
  storeDisplaced(sessionId)
  loads.get(sessionId)?.unwatch()
  loads.delete(sessionId)
  useBoxes.setState({ [sessionId]: undefined })
}

function spareUnstored(): void {
  for (const sessionId of loads.keys()) {
    if (overSocket && !isStored('draft.text', sessionId)) keepSpare(sessionId, keptOf(getBox(sessionId)))
  }
}

/** Adds a paragraph to the session's message box. */
export function addToDraft(sessionId: string, text: string): void {
  void loadDraft(sessionId).then(() => setDraft(sessionId, join(getDraft(sessionId), { text, attachments: [] })))
}

onSessionRemoved((sessionId) => {
  unloadDraft(sessionId)
  dropSpare(sessionId)
})
useConnectionStatus.subscribe((status) => {
  if (status === 'lost') spareUnstored()
  else for (const sessionId of loads.keys()) if (getBox(sessionId).written) dropSpare(sessionId)
})
addEventListener('pagehide', () => {
  for (const sessionId of loads.keys()) storeDisplaced(sessionId)
  spareUnstored()
})
