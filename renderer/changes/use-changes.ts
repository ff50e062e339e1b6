import { useEffect, useState } from 'react'
import type { Task } from '../../common/tasks.ts'
import type { ChangeSet, Checkpoint } from '../../common/workspace.ts'
import { call, type Loaded, useCall } from '../connection/index.ts'

const LIVE_MS = 3000

/** All of a task's work, the part that the user has not seen, or what followed one checkpoint. */
export type Scope = 'all' | 'unseen' | Checkpoint

interface Changes extends Pick<Loaded<ChangeSet>, 'value' | 'error'> {
  /** Whether the files differ from those that the user saw the time before. */
  readonly hasUnseen: boolean
  /** Counts the files as they are now as seen. */
  readonly markSeen: () => void
  readonly reload: () => void
}

/** Kept up to date unless `frozen`, which is for while the user types in a diff that must stay where it is. */
export function useChanges(task: Task, sessionId: string, scope: Scope, frozen: boolean): Changes {
  const { id, version } = task
  const [seen, setSeen] = useState<string | null>()
  const all = useCall('tasks.changes', { id })
  const unseen = useCall('tasks.changes', scope === 'unseen' && seen ? { id, since: seen } : undefined)
  const turn = useCall('workspace.changes', typeof scope === 'object' ? { sessionId, checkpoint: scope.id } : undefined)
  const shown = typeof scope === 'object' ? turn : scope === 'unseen' && seen ? unseen : all
  const [reloadAll, reloadShown] = [all.reload, shown.reload]

  const [loaded, setLoaded] = useState(version)
  if (version !== loaded && !frozen) {
    setLoaded(version)
    reloadAll()
    reloadShown()
  }

  const isLive = task.state === 'working' && !frozen
  useEffect(() => {
    if (!isLive) return undefined
    const timer = setInterval(reloadShown, LIVE_MS)
    return () => clearInterval(timer)
  }, [isLive, reloadShown])

  const present = (scope === 'unseen' ? shown : all).value?.to
  useEffect(() => {
    if (present === undefined) return
    // Without it there is only no choice of what is new.
    call('reviews.look', { taskId: id, snapshot: present }).then(
      (before) => setSeen((known) => known ?? before ?? present),
      () => {},
    )
  }, [id, present])

  return {
    value: shown.value,
    error: shown.error,
    hasUnseen: Boolean(seen) && seen !== present,
    markSeen: () => setSeen(present),
    reload: reloadShown,
  }
}
