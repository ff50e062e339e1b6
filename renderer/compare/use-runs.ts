import { useEffect, useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import type { SessionSummary } from '../../common/sessions.ts'
import { type ChangeSet, filesVersion, type RunSummary, type WorkspaceState } from '../../common/workspace.ts'
import { loadSessions, useSessions } from '../app/index.ts'
import { call, subscribe, useCall } from '../connection/index.ts'
import { attempt } from '../ui/index.ts'

interface Files {
  readonly state?: WorkspaceState
  readonly changes?: ChangeSet
  readonly problem?: string
}

export interface Run extends RunSummary, Files {
  readonly session: SessionSummary
}

/** Follows a session's workspace, and reads its changes again whenever a turn, a check or the worktree's phase ends. */
function followFiles(sessionId: string, update: (files: Files) => void): () => void {
  let version: string | undefined
  return subscribe('workspace.watch', () => ({ sessionId }), {
    onError: ({ message }) => update({ problem: message }),
    onValue(state) {
      update({ state })
      const next = filesVersion(state)
      if (state.off || next === version) return
      version = next
      call('workspace.changes', { sessionId }).then(
        (changes) => version === next && update({ changes, problem: undefined }),
        (error: unknown) => update({ problem: messageOf(error) }),
      )
    },
  })
}

/** All that a comparison shows about the runs of a group, kept up to date. */
export function useRuns(group: string): { readonly runs?: readonly Run[]; readonly error?: Error } {
  const { value: summaries, error, reload } = useCall('runs.compare', { group })
  const sessions = useSessions().filter((session) => session.group === group)
  const [files, setFiles] = useState<Readonly<Record<string, Files>>>({})

  const progress = sessions.map(({ activity, updatedAt }) => activity + updatedAt).join()
  useEffect(reload, [reload, progress])

  const ids = summaries?.map(({ sessionId }) => sessionId).join(' ')
  useEffect(() => {
    if (!ids) return undefined
    attempt(() => loadSessions(ids.split(' ')))
    const stops = ids
      .split(' ')
      .map((id) => followFiles(id, (update) => setFiles((all) => ({ ...all, [id]: { ...all[id], ...update } }))))
    return () => stops.forEach((stop) => stop())
  }, [ids])

  const runs = summaries?.flatMap((summary) => {
    const session = sessions.find(({ id }) => id === summary.sessionId)
    return session ? [{ ...summary, ...files[session.id], session }] : []
  })
  return { runs: runs?.length === 0 && ids ? undefined : runs, error }
}
