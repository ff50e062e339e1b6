import type { LandResult, Task } from '../../common/tasks.ts'
import { getSession, getTask, isBusy, notify, openSession, useTaskStore } from '../app/index.ts'
import { showNotes } from '../changes/index.ts'
import { call, type Payload } from '../connection/index.ts'
import { confirm, onDemand, plural, showDialog, toast } from '../ui/index.ts'
import { openProjectChecks, savedCheck } from '../worktrees/index.ts'

const ConflictDialog = onDemand(() => import('./ConflictDialog.tsx'))

/** The runs of a fan-out are alternatives, so taking a second one is more often a slip than a wish. */
async function mayJoinOtherRun(tasks: readonly Task[], action: string): Promise<boolean> {
  const taken = useTaskStore.getState().list.filter(({ state }) => state === 'landed' || state === 'kept')
  const isSecond = ({ id, group }: Task): boolean =>
    group !== undefined && [...taken, ...tasks].some((other) => other.group === group && other.id !== id)
  if (!tasks.some(isSecond)) return true
  return confirm({
    title: 'Take more than one run of this prompt?',
    message: 'The work of one goes on top of the other’s. To choose another run instead, undo the first.',
    action,
  })
}

export async function undo({ id }: Pick<Task, 'id'>): Promise<void> {
  showNotes('Undone, with something to check', await call('tasks.undo', { id }))
}

function report(tasks: readonly Task[], results: readonly LandResult[]): void {
  const [first] = results
  if (!first) return
  const landed = results.filter((result) => result.landed).length
  const all = landed === results.length
  const message =
    results.length === 1
      ? first.message
      : all
        ? `Landed ${plural(landed, 'task')}.`
        : `Landed ${landed} of ${results.length} tasks.`
  const action = all && results.length === 1 ? { label: 'Undo', run: () => undo(first) } : undefined
  const goesOn = results.every((result) => result.landed || result.parked)
  toast(message, { tone: all ? 'success' : goesOn ? 'warning' : 'danger', action })
  const concerned = getTask((results.find((result) => !result.landed) ?? first).id) ?? tasks[0]
  if (concerned) notify({ title: concerned.title, body: message, sessionId: concerned.sessionId })
  showNotes(
    'Landed, with something to check',
    results.flatMap(({ notes }) => notes),
  )
}

export type LandOptions = Omit<Payload<'tasks.land'>, 'ids'>

/** Lands tasks one after the other, and says how that went. */
export async function land(tasks: readonly Task[], options?: LandOptions): Promise<void> {
  const [first, ...rest] = tasks.map(({ id }) => id)
  if (first === undefined || !(await mayJoinOtherRun(tasks, 'Land'))) return
  const results = await call('tasks.land', { ids: [first, ...rest], ...options })
  report(tasks, results)
  const done = tasks.filter(({ id }) => results.some((result) => result.id === id && result.landed))
  const unread = done.flatMap(({ sessions }) => sessions).filter((id) => getSession(id)?.unread)
  await Promise.all(unread.map((sessionId) => call('sessions.update', { sessionId, unread: false })))
}

async function applyToFolder(task: Task, resolve?: 'agent' | 'user'): Promise<void> {
  const { conflicts, applied, notes } = await call('tasks.keep', { id: task.id, resolve })
  if (conflicts.length === 0) {
    toast(
      applied > 0 ? `Kept: ${plural(applied, 'file')} changed in your folder.` : 'Your folder already has all of this.',
      {
        action: applied > 0 ? { label: 'Undo', run: () => undo(task) } : undefined,
      },
    )
  } else if (resolve) openSession(task.sessionId, resolve === 'user' ? { side: 'changes' } : {})
  else
    showDialog((close) => (
      <ConflictDialog conflicts={conflicts} onResolve={(who) => applyToFolder(task, who)} onClose={close} />
    ))
  showNotes('Something to check', notes)
}

/** Applies the work to the user's folder, uncommitted. */
export async function keep(task: Task): Promise<void> {
  if (await mayJoinOtherRun([task], 'Keep')) await applyToFolder(task)
}

export const reopen = ({ sessionId }: Task, skipSetup?: boolean): Promise<void> =>
  call('workspace.reopen', { sessionId, skipSetup })

/** Nothing is lost by it, so it asks only when it would stop an agent, or when the user is looking at a mere review. */
export async function discard(tasks: readonly Task[], fromReview = false): Promise<void> {
  const question = fromReview
    ? {
        title: 'Discard the work under review?',
        message: 'This removes its author’s worktree. The work can be restored.',
      }
    : tasks.some(isBusy) && {
        title: 'Discard work in progress?',
        message: 'This stops it. The work so far can be restored.',
      }
  if (question && !(await confirm({ ...question, action: 'Discard' }))) return
  const notes = await Promise.all(tasks.map(({ id }) => call('tasks.discard', { id })))
  toast('Discarded. Continue brings the work back.')
  showNotes('Not cleaned up', notes.flat())
}

/** A project that has no check yet is first asked for one. */
export async function runCheck(tasks: readonly Task[]): Promise<void> {
  const project = tasks[0]?.project
  if (project === undefined || (!savedCheck(project) && !(await openProjectChecks(project, 'Run check')))) return
  await Promise.all(tasks.map(({ id }) => call('tasks.check', { id })))
}

export async function allowCheck(task: Task): Promise<void> {
  await call('workspace.remember', { folder: task.project, checkOutside: true })
  await call('tasks.check', { id: task.id })
}

export async function update({ id, target }: Task): Promise<void> {
  const conflicts = await call('tasks.update', { id })
  if (conflicts.length === 0) toast(`The task now has all of ${target}.`)
}
