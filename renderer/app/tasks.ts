import { create } from 'zustand'
import type { Task } from '../../common/tasks.ts'
import { call, subscribe, useFeed } from '../connection/index.ts'
import { toastError } from '../ui/index.ts'

interface Tasks {
  readonly loaded: boolean
  /** Newest first. */
  readonly list: readonly Task[]
  /** By a task's own id, and by the id of each of its sessions. */
  readonly byId: ReadonlyMap<string, Task>
}

/** The unfinished tasks, and those that finished lately. */
export const useTaskStore = create<Tasks>(() => ({ loaded: false, list: [], byId: new Map() }))

export const getTask = (id: string): Task | undefined => useTaskStore.getState().byId.get(id)

/** A task that has not changed keeps its identity, so that its row is not drawn again. */
function keepIfSame(task: Task): Task {
  const known = getTask(task.id)
  return known && JSON.stringify(known) === JSON.stringify(task) ? known : task
}

export function followTasks(): void {
  subscribe('tasks.watch', () => ({}), {
    onValue(tasks) {
      const list = tasks.map(keepIfSame)
      const byId = new Map(list.flatMap((task) => [task.id, ...task.sessions].map((id) => [id, task] as const)))
      useTaskStore.setState({ loaded: true, list, byId })
    },
    onError(error) {
      toastError(error)
      useTaskStore.setState({ loaded: true })
    },
  })
  // The user may have edited files in another program. A failure only leaves the figures as they were.
  addEventListener('focus', () => void call('tasks.refresh', {}).catch(() => {}))
}

/** The task with this id or this session, however old it is. */
export function useTask(id: string): Task | undefined {
  const listed = useTaskStore(({ byId }) => byId.get(id))
  const loaded = useTaskStore((state) => state.loaded)
  const older = useFeed('tasks.watchOne', loaded && !listed ? { id } : undefined).value
  return listed ?? older
}

export const isBusy = ({ state, waiting }: Task): boolean =>
  state === 'working' || state === 'landing' || waiting?.reason === 'answer'
