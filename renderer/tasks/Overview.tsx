import { GitMerge, ListChecks } from 'lucide-react'
import { Fragment, type ReactNode, useCallback, useState } from 'react'
import { useShallow } from 'zustand/react/shallow'
import type { Task } from '../../common/tasks.ts'
import { useSessionStore, useTaskStore } from '../app/index.ts'
import { QuickStart } from '../new-session/index.ts'
import { attempt, Button, Checkbox, EmptyState } from '../ui/index.ts'
import { discard, land, runCheck } from './actions.tsx'
import { arrange, type Branch, canLand, isInFlight, isWork, type Section, tasksIn } from './arrange.ts'
import styles from './overview.module.css'
import { FanOutRow, ReviewRow, TaskRow } from './rows.tsx'
import { useRowFocus } from './use-row-focus.ts'

const headings: Record<Section, string> = {
  'needs-you': 'Needs you',
  ready: 'Ready',
  'under-way': 'Under way',
  done: 'Done',
}
const DONE_AT_FIRST = 8

/** Archiving puts a task out of sight, unless it still has a worktree to decide on. */
export function useListedTasks(): readonly Task[] {
  const archived = useSessionStore(useShallow(({ list }) => list.flatMap(({ id, archived: is }) => (is ? id : []))))
  return useTaskStore(
    useShallow(({ list }) =>
      list.filter((task) => isInFlight(task) || (isWork(task) && !archived.includes(task.sessionId))),
    ),
  )
}

function SelectionBar({ tasks, onDone }: { readonly tasks: readonly Task[]; readonly onDone: () => void }): ReactNode {
  const finishWith = (action: (chosen: readonly Task[]) => Promise<void>) => (): void => {
    attempt(() => action(tasks))
    onDone()
  }
  return (
    <div className={styles.selection} role="toolbar" aria-label="Selected tasks">
      <span>{tasks.length} selected</span>
      <Button size="small" variant="ghost" onClick={finishWith(discard)}>
        Discard
      </Button>
      <Button size="small" onClick={finishWith(runCheck)}>
        Run check
      </Button>
      <Button size="small" variant="primary" icon={GitMerge} onClick={finishWith(land)}>
        Land
      </Button>
    </div>
  )
}

/** Every task, with what needs the user first. */
export function Overview(): ReactNode {
  const tasks = useListedTasks()
  const loaded = useTaskStore((state) => state.loaded)
  const [picked, setPicked] = useState<readonly string[]>([])
  const [allDone, setAllDone] = useState(false)
  const select = useCallback(
    (id: string, on: boolean) => setPicked((ids) => [...ids.filter((other) => other !== id), ...(on ? [id] : [])]),
    [],
  )
  const onFocus = useRowFocus()
  const sections = arrange(tasks)
  const namesProject = new Set(tasks.map(({ project }) => project)).size > 1
  const landable = sections.flatMap(([, branches]) => branches.flatMap(tasksIn)).filter(canLand)
  const selected = landable.filter(({ id }) => picked.includes(id))
  // Of a fan-out the user has yet to choose one run, and a delegated task belongs to its parent.
  const ready = (sections.find(([section]) => section === 'ready')?.[1] ?? []).flatMap(({ task }) =>
    task && canLand(task) ? task : [],
  )

  const rowsOf = ({ key, task, children }: Branch, depth = 0, isRun = false): ReactNode => (
    <Fragment key={key}>
      {task ? (
        <TaskRow {...{ task, depth, isRun, namesProject }} selected={selected.includes(task)} onSelect={select} />
      ) : (
        <FanOutRow group={key} runs={children.flatMap((run) => run.task ?? [])} />
      )}
      {task?.state !== 'landed' &&
        task?.reviews.slice(-1).map((id) => <ReviewRow key={id} sessionId={id} depth={depth + 1} />)}
      {children.map((child) => rowsOf(child, depth + 1, !task))}
    </Fragment>
  )

  return (
    <div className={styles.page} onFocus={onFocus}>
      <div className={styles.column}>
        <div className={styles.top}>
          <h2>Tasks</h2>
          {selected.length > 0 && <SelectionBar tasks={selected} onDone={() => setPicked([])} />}
        </div>
        <QuickStart />
        {loaded && tasks.length === 0 && (
          <EmptyState
            icon={ListChecks}
            title="No tasks yet"
            description="Start a few above. Each works in a worktree of its own, and waits here, checked, until you land it."
          />
        )}
        {sections.map(([section, branches]) => {
          const shown = section === 'done' && !allDone ? branches.slice(0, DONE_AT_FIRST) : branches
          const offersAll = section === 'ready' && ready.length > 1
          return (
            <section key={section} aria-label={headings[section]}>
              <div className={styles.heading}>
                {offersAll && (
                  <Checkbox
                    hideLabel
                    label="Select all that are ready"
                    checked={ready.every((task) => selected.includes(task))}
                    onChange={(on) => ready.forEach(({ id }) => select(id, on))}
                  />
                )}
                <h3>{headings[section]}</h3>
                <span>{branches.length}</span>
                {offersAll && selected.length === 0 && (
                  <Button size="small" variant="primary" icon={GitMerge} onClick={() => attempt(() => land(ready))}>
                    Land all {ready.length}
                  </Button>
                )}
              </div>
              <table className={styles.table}>
                <thead>
                  <tr>
                    {['Selected', 'Task', 'Lines', 'Check', 'Cost', 'Next'].map((name) => (
                      <th key={name} scope="col">
                        <span className="visually-hidden">{name}</span>
                      </th>
                    ))}
                  </tr>
                </thead>
                {shown.map((branch) => (
                  <tbody key={branch.key}>{rowsOf(branch)}</tbody>
                ))}
              </table>
              {shown.length < branches.length && (
                <Button size="small" variant="ghost" className={styles.more} onClick={() => setAllDone(true)}>
                  Show {branches.length - shown.length} more
                </Button>
              )}
            </section>
          )
        })}
      </div>
    </div>
  )
}
