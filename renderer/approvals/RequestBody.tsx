import type { ReactNode } from 'react'
import type { PendingRequest } from '../../common/approvals.ts'
import type { FileDiff } from '../../common/transcript/index.ts'
import { shownPath } from '../app/index.ts'
import { ChangeStat, CodeBlock, Diff } from '../code/index.ts'
import { MarkedText, spelledOut } from '../permissions/index.ts'
import { Badge } from '../ui/index.ts'
import styles from './approvals.module.css'

/** A longer command is drawn a piece at a time, without marks. */
const MAX_MARKED = 50_000

function Change({ diff, cwd }: { readonly diff: FileDiff; readonly cwd: string }): ReactNode {
  return (
    <div className={styles.change}>
      <div className={styles.file}>
        <MarkedText text={shownPath(diff.path, cwd)} />
        {diff.oldText === null && <Badge tone="success">New</Badge>}
        <ChangeStat {...diff} />
      </div>
      <Diff {...diff} />
    </div>
  )
}

/** Exactly what will run or change. An agent's own title is never shown in its place. */
export function RequestBody({ request }: { readonly request: PendingRequest }): ReactNode {
  const { cwd, input, verdict, outside, title } = request
  const { kind, command, cwd: folder, url, diffs = [], locations = [] } = request.detail
  const paths = command
    ? []
    : [...new Set(locations.map(({ path }) => path))].filter((path) => !diffs.some((diff) => diff.path === path))
  const explained =
    kind !== 'other' && Boolean(command || url || diffs.length > 0 || (paths.length > 0 && kind !== 'edit'))
  return (
    <div className={styles.body} tabIndex={0} role="group" aria-label="Details">
      {command &&
        (command.length > MAX_MARKED ? (
          <CodeBlock code={spelledOut(command)} />
        ) : (
          <MarkedText block text={command} findings={verdict.findings} />
        ))}
      {folder && folder !== cwd && (
        <p className={styles.aside}>
          in <MarkedText text={shownPath(folder, cwd)} />
        </p>
      )}
      {outside && title && (
        <p className={styles.aside}>
          The agent says: <q>{spelledOut(title)}</q>
        </p>
      )}
      {url && <MarkedText block text={url} />}
      {paths.length > 0 && <MarkedText block text={paths.map((path) => shownPath(path, cwd)).join('\n')} />}
      {diffs.map((diff, index) => (
        <Change key={index} diff={diff} cwd={cwd} />
      ))}
      {!explained && input !== undefined && <CodeBlock code={JSON.stringify(input, null, 2)} language="json" />}
      {!explained && input === undefined && <p className={styles.aside}>The agent gave no details.</p>}
    </div>
  )
}
