import { useEffect, useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import type { SessionSummary } from '../../common/sessions.ts'
import type { Task } from '../../common/tasks.ts'
import type { ChangeSet, RunSummary } from '../../common/workspace.ts'
import { loadSessions, useSessions } from '../app/index.ts'
import { call, subscribe, useCall } from '../connection/index.ts'
import { attempt } from '../ui/index.ts'

interface Work {
  readonly task?: Task
  readonly changes?: ChangeSet
  readonly problem?: string
}

export interface Run extends RunSummary, Work {
  readonly session: SessionSummary
}

/** Follows a session's task, and reads its changes again whenever they may differ. */
function followWork(id: string, update: (work: Work) => void): () => void {
  let version: string | undefined
  return subscribe('tasks.watchOne', () => ({ id }), {
    onError: ({ message }) => update({ problem: message }),
    onValue(task) {
      update({ task })
      if (task.version === version) return
      version = task.version
      call('tasks.changes', { id }).then(
        (changes) => version === task.version && update({ changes, problem: undefined }),
        (error: unknown) => update({ problem: messageOf(error) }),
      )
    },
  })
}

/** All that a comparison shows about the runs of a group, kept up to date. */
export function useRuns(group: string): { readonly runs?: readonly Run[]; readonly error?: Error } {
  const { value: summaries, error, reload } = useCall('runs.compare', { group })
  const sessions = useSessions().filter((session) => session.group === group)
  const [work, setWork] = useState<Readonly<Record<string, Work>>>({})

  const progress = sessions.map(({ activity, updatedAt }) => activity + updatedAt).join()
  useEffect(reload, [reload, progress])

  const ids = summaries?.map(({ sessionId }) => sessionId).join(' ')
  useEffect(() => {
    if (!ids) return undefined
    attempt(() => loadSessions(ids.split(' ')))
    const stops = ids
      .split(' ')
      .map((id) => followWork(id, (update) => setWork((all) => ({ ...all, [id]: { ...all[id], ...update } }))))
    return () => stops.forEach((stop) => stop())
  }, [ids])

  const runs = summaries?.flatMap((summary) => {
    const session = sessions.find(({ id }) => id === summary.sessionId)
    return session ? [{ ...summary, ...work[session.id], session }] : []
  })
  return { runs: runs?.length === 0 && ids ? undefined : runs, error }
}
