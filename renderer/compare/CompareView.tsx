import { Columns3, MessagesSquare, Trash2 } from 'lucide-react'
import type { CSSProperties, ReactNode } from 'react'
import { openSideBySide, sessionTitle, shortPath } from '../app/index.ts'
import { attempt, Button, EmptyState, Page, plural } from '../ui/index.ts'
import { discardWork } from '../worktrees/index.ts'
import { measures, RunHeading } from './cells.tsx'
import { CheckForm } from './CheckForm.tsx'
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
  const outcomes = runs.map(({ state }) => state?.worktree?.outcome)
  const undecided = runs
    .filter(({ state }) => state?.worktree && !state.worktree.outcome)
    .map(({ sessionId }) => sessionId)
  const landed = outcomes.includes('kept') || outcomes.includes('pushed')

  return (
    <Page
      wide
      fill
      title={sessionTitle(first)}
      description={`${plural(runs.length, 'run')} in ${shortPath(first.project)}`}
      actions={
        <>
          {landed && undecided.length > 0 && (
            <Button icon={Trash2} onClick={() => attempt(() => discardWork(undecided))}>
              Discard the rest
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
      {first.worktree && <CheckForm runs={runs} folder={first.project} />}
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
