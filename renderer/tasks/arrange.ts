import { isFinished, type Task } from '../../common/tasks.ts'

export const SECTIONS = ['needs-you', 'ready', 'under-way', 'done'] as const
export type Section = (typeof SECTIONS)[number]

/** A task with those that it started, or the runs of a fan-out. */
export interface Branch {
  readonly key: string
  /** A fan-out has none of its own. */
  readonly task?: Task
  readonly children: readonly Branch[]
}

export function sectionOf(task: Task): Section {
  if (isFinished(task)) return 'done'
  if (task.worktree?.phase === 'preparing') return 'under-way'
  if (task.next === 'none') return task.state === 'ready' ? 'done' : 'under-way'
  // The work of a task that an agent started is for that agent to take.
  if (task.next === 'land' && task.parent) return 'done'
  return (task.next === 'land' && !task.problem) || task.next === 'commit' ? 'ready' : 'needs-you'
}

/** A conversation that changed no files is no work to follow, unless it is under way. */
export const isWork = ({ title, worktree, files, state, landed }: Task): boolean =>
  state === 'working' || state === 'waiting' || files > 0 || landed !== undefined || (Boolean(worktree) && title !== '')

export const tasksIn = ({ task, children }: Branch): Task[] => [...(task ? [task] : []), ...children.flatMap(tasksIn)]

function nest(tasks: readonly Task[]): Branch[] {
  const ids = new Set(tasks.map(({ id }) => id))
  const byParent = Map.groupBy(tasks, ({ parent }) => (parent !== undefined && ids.has(parent) ? parent : undefined))
  const oldestFirst = (some: readonly Task[] = []): Branch[] =>
    some.toSorted((a, b) => a.createdAt - b.createdAt).map(branchOf)
  const branchOf = (task: Task): Branch => ({ key: task.id, task, children: oldestFirst(byParent.get(task.id)) })
  return [...Map.groupBy(byParent.get(undefined) ?? [], ({ id, group }) => group ?? id)].map(
    ([key, [first, ...others]]) =>
      first && others.length === 0 ? branchOf(first) : { key, children: oldestFirst(first && [first, ...others]) },
  )
}

/**
 * What nests stays together, in the section of its most pressing task. Work in flight is in the order in which it began,
 * which is also the order in which it lands; finished work has the latest first.
 */
export function arrange(tasks: readonly Task[]): [Section, Branch[]][] {
  const branches = nest(tasks.toSorted((a, b) => a.createdAt - b.createdAt))
  const bySection = Map.groupBy(branches, (branch) => {
    const sections = tasksIn(branch).map(sectionOf)
    return SECTIONS.find((section) => sections.includes(section))
  })
  const lastChange = (branch: Branch): number =>
    Math.max(...tasksIn(branch).map((task) => task.landed?.at ?? task.updatedAt))
  bySection.get('done')?.sort((a, b) => lastChange(b) - lastChange(a))
  return SECTIONS.flatMap((section) => {
    const found = bySection.get(section)
    return found ? [[section, found]] : []
  })
}

/** Whether the user has started work in a worktree that has not yet been landed, kept or discarded. */
export const isInFlight = (task: Task): boolean =>
  task.worktree !== undefined && isWork(task) && sectionOf(task) !== 'done'

export const canLand = (task: Task): boolean =>
  task.worktree !== undefined && task.state === 'ready' && task.files > 0 && task.next !== 'locate'
