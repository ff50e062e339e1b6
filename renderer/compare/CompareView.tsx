import { Columns3, FlaskConical, MessagesSquare, Trash2 } from 'lucide-react'
import type { CSSProperties, ReactNode } from 'react'
import { isFinished } from '../../common/tasks.ts'
import { isBusy, openSideBySide, sessionTitle, shortPath } from '../app/index.ts'
import { discard, runCheck } from '../tasks/index.ts'
import { attempt, Button, EmptyState, Page, plural } from '../ui/index.ts'
import { measures, RunHeading } from './cells.tsx'
import styles from './compare.module.css'
import { FileRows } from './FileRows.tsx'
import { openFollowUp } from './FollowUp.tsx'
import { useRuns } from './use-runs.ts'

export default function CompareView({ group }: { readonly group: string }): ReactNode {
  const { runs, error } = useRuns(group)
  const first = runs?.[0]?.session
  if (!runs && !error) return null
  if (!runs || !first) {
    return (
      <EmptyState
        icon={Columns3}
        title="Nothing to compare"
        description={error?.message ?? 'These runs have been deleted.'}
      />
    )
  }
  const tasks = runs.flatMap(({ task }) => (task?.worktree ? task : []))
  const undecided = tasks.filter((task) => !isFinished(task))
  const checkable = undecided.filter((task) => !isBusy(task))
  const landed = tasks.some(({ state }) => state === 'landed' || state === 'kept')

  return (
    <Page
      wide
      fill
      title={sessionTitle(first)}
      description={`${plural(runs.length, 'run')} in ${shortPath(first.project)}`}
      actions={
        <>
          {landed && undecided.length > 0 && (
            <Button icon={Trash2} onClick={() => attempt(() => discard(undecided))}>
              Discard the rest
            </Button>
          )}
          {undecided.length > 0 && (
            <Button
              icon={FlaskConical}
              disabled={checkable.length === 0}
              onClick={() => attempt(() => runCheck(checkable))}
            >
              Run check
            </Button>
          )}
          <Button icon={MessagesSquare} onClick={() => openFollowUp(group)}>
            Follow up
          </Button>
          <Button icon={Columns3} onClick={() => openSideBySide(runs.map(({ sessionId }) => sessionId))}>
            Show panes
          </Button>
        </>
      }
    >
      <div className={styles.scroller} role="group" aria-label="Comparison" tabIndex={0}>
        <table className={styles.table} style={{ '--runs': runs.length } as CSSProperties}>
          <thead>
            <tr>
              <td className={styles.label} />
              {runs.map((run) => (
                <th key={run.sessionId} scope="col">
                  <RunHeading run={run} />
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {Object.entries(measures).map(([label, measure]) => {
              const cells = runs.map(measure)
              return (
                cells.some(Boolean) && (
                  <tr key={label}>
                    <th scope="row" className={styles.label}>
                      {label}
                    </th>
                    {runs.map((run, column) => (
                      <td key={run.sessionId}>{cells[column] ?? <span className={styles.quiet}>Not known</span>}</td>
                    ))}
                  </tr>
                )
              )
            })}
          </tbody>
          <FileRows runs={runs} />
        </table>
      </div>
    </Page>
  )
}
