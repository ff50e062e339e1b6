import { type ReactNode, useState } from 'react'
import { FilePatch, FileStatus, FileToggle, isGlanceable } from '../changes/index.ts'
import { Button, cx, DiffStat, plural } from '../ui/index.ts'
import styles from './compare.module.css'
import type { Run } from './use-runs.ts'

const PAGE = 50

function OneFile({
  path,
  index,
  runs,
}: {
  readonly path: string
  readonly index: number
  readonly runs: readonly Run[]
}): ReactNode {
  const files = runs.map(({ changes }) => changes?.files.find((file) => file.path === path))
  const [toggled, setToggled] = useState<boolean>()
  const open = toggled ?? files.every((file) => !file || isGlanceable(file, index))
  return (
    <tbody>
      <tr>
        <th scope="rowgroup" colSpan={runs.length + 1} className={styles.fileName}>
          <FileToggle path={path} open={open} onToggle={() => setToggled(!open)} />
        </th>
      </tr>
      <tr>
        <td />
        {runs.map(({ sessionId, changes }, column) => {
          const file = files[column]
          return (
            <td key={sessionId} className={styles.patch}>
              <div className={cx(styles.line, styles.fileState, styles.quiet)}>
                {file ? (
                  <>
                    <FileStatus status={file.status} />
                    <DiffStat added={file.added} removed={file.removed} />
                    {file.from && <span className="truncate">from {file.from}</span>}
                  </>
                ) : (
                  'Not changed'
                )}
              </div>
              {open && file && changes && <FilePatch {...{ sessionId, changes, file }} maxHeight={520} />}
            </td>
          )
        })}
      </tr>
    </tbody>
  )
}

/** Every file that any run changed, with each run's diff of it in that run's column. */
export function FileRows({ runs }: { readonly runs: readonly Run[] }): ReactNode {
  const [shown, setShown] = useState(PAGE)
  const paths = [...new Set(runs.flatMap(({ changes }) => changes?.files.map(({ path }) => path) ?? []))].sort()
  return (
    <>
      {paths.slice(0, shown).map((path, index) => (
        <OneFile key={path} {...{ path, index, runs }} />
      ))}
      {paths.length > shown && (
        <tbody>
          <tr>
            <td colSpan={runs.length + 1}>
              <Button variant="ghost" onClick={() => setShown(shown + PAGE)}>
                Show more of {plural(paths.length, 'file')}
              </Button>
            </td>
          </tr>
        </tbody>
      )}
    </>
  )
}
