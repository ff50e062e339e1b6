import { useEffect } from 'react'
import { create } from 'zustand'
import { readStored, writeStored } from '../app/index.ts'
import type { DiffPlace } from '../code/index.ts'

export interface Comment extends DiffPlace {
  readonly path: string
  /** The checkpoint whose diff it is on, or none for the whole session's. Line numbers differ between them. */
  readonly checkpoint?: number
  readonly remark: string
}

const KEY = 'comments'
const none: readonly Comment[] = []
const useStore = create<Readonly<Record<string, readonly Comment[] | undefined>>>(() => ({}))

/** The comments that have not yet gone to the agent. They survive a restart, like a draft. */
export function useComments(sessionId: string): readonly Comment[] {
  useEffect(() => {
    void readStored<readonly Comment[]>(KEY, sessionId).then((stored) =>
      useStore.setState((all) => ({ [sessionId]: all[sessionId] ?? stored })),
    )
  }, [sessionId])
  return useStore((all) => all[sessionId] ?? none)
}

export function changeComments(sessionId: string, change: (comments: readonly Comment[]) => readonly Comment[]): void {
  const comments = change(useStore.getState()[sessionId] ?? none)
  useStore.setState({ [sessionId]: comments })
  writeStored(KEY, () => (comments.length > 0 ? comments : undefined), sessionId)
}

export const samePlace = (a: Omit<Comment, 'remark'>, b: Omit<Comment, 'remark'>): boolean =>
  a.path === b.path && a.checkpoint === b.checkpoint && a.side === b.side && a.line === b.line

/** `root` is named when the paths do not start at the agent's own folder. */
export function promptFrom(comments: readonly Comment[], root?: string): string {
  const each = comments.map(
    ({ path, line, side, text, remark }) =>
      `${path}, line ${line}${side === 'old' ? ' before your change' : ''}:\n> ${text.trim().slice(0, 300)}\n\n${remark.trim()}`,
  )
  return [`Please address these comments on your changes${root ? ` in ${root}` : ''}.`, ...each].join('\n\n')
}
