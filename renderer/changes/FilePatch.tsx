import type { ComponentProps, ReactNode } from 'react'
import { type ChangedFile, type ChangeSet, pathsOf } from '../../common/workspace.ts'
import { Diff } from '../code/index.ts'
import { useCall } from '../connection/index.ts'
import styles from './changes.module.css'

type DiffOptions = Omit<ComponentProps<typeof Diff>, 'patch' | 'path' | 'oldText' | 'newText'>

function withoutLines(patch: string): string {
  if (/^Binary files /m.test(patch)) return 'A binary file.'
  if (/^rename from /m.test(patch)) return 'Renamed, with no other change.'
  return /^old mode /m.test(patch) ? 'Only its permissions changed.' : 'No lines changed.'
}

interface PatchProps extends DiffOptions {
  readonly path: string
  readonly loaded: { readonly value?: string; readonly error?: Error }
}

export function Patch({ loaded: { value, error }, ...options }: PatchProps): ReactNode {
  if (value === undefined) return <p className={styles.note}>{error?.message ?? 'Loading…'}</p>
  return /^@@ /m.test(value) ? (
    <Diff patch={value} {...options} />
  ) : (
    <p className={styles.note}>{withoutLines(value)}</p>
  )
}

interface FilePatchProps extends DiffOptions {
  readonly sessionId: string
  readonly changes: ChangeSet
  readonly file: ChangedFile
}

/** The diff of one file of a change set, fetched when it is shown. */
export function FilePatch({ sessionId, changes: { from, to }, file, ...options }: FilePatchProps): ReactNode {
  const loaded = useCall('workspace.patch', { sessionId, from, to, paths: pathsOf(file) })
  return <Patch path={file.path} loaded={loaded} {...options} />
}
