import { create } from 'zustand'
import type { Found } from '../../common/history.ts'
import type { Plan, TranscriptItem } from '../../common/transcript/index.ts'

/** An item to show, with the match in it to go to. */
export interface Revealed {
  readonly item: number
  readonly found?: Found
  /** An earlier item to open, and to leave some room for. */
  readonly context?: number
  /** The item is a prompt, whose heading takes the focus. */
  readonly focus?: boolean
}

export type Request = Revealed | 'latest' | 'unmark'

/** What the rest of the window has asked of each session's transcript. A request waits here until one is mounted. */
export const useRequests = create<ReadonlyMap<string, Request>>(() => new Map())
const usePlans = create<ReadonlyMap<string, Plan>>(() => new Map())
const usePlaces = create<ReadonlyMap<string, number>>(() => new Map())

function withEntry<Value>(
  map: ReadonlyMap<string, Value>,
  key: string,
  value: Value | undefined,
): ReadonlyMap<string, Value> {
  if (map.get(key) === value) return map
  const next = new Map(map)
  if (value === undefined) next.delete(key)
  else next.set(key, value)
  return next
}

export function setRequest(sessionId: string, request: Request | undefined): void {
  useRequests.setState((requests) => withEntry(requests, sessionId, request), true)
}

/** Scrolls to an item, opens it and marks it. Undefined takes the mark away. */
export const revealItem = (sessionId: string, revealed: Revealed | undefined): void =>
  setRequest(sessionId, revealed ?? 'unmark')

export const followLatest = (sessionId: string): void => setRequest(sessionId, 'latest')

export function sharePlan(sessionId: string, item: TranscriptItem | undefined): void {
  const plan = item?.type === 'update' && item.update.kind === 'plan' && !item.update.removed ? item.update : undefined
  usePlans.setState((plans) => withEntry(plans, sessionId, plan), true)
}

/** The plan as the session's mounted transcript has it. */
export const usePlan = (sessionId: string): Plan | undefined => usePlans((plans) => plans.get(sessionId))

export function sharePlace(sessionId: string, item: number | undefined): void {
  usePlaces.setState((places) => withEntry(places, sessionId, item), true)
}

/** The item at the top of the session's transcript. There is none while the reader follows the end. */
export const useReadersPlace = (sessionId: string): number | undefined => usePlaces((places) => places.get(sessionId))
