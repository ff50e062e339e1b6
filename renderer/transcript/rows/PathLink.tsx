import type { ReactNode } from 'react'
import { shownPath, useSessionStore } from '../../app/index.ts'
import type { FileReference } from '../../code/index.ts'
import { useIsSought } from './fields.tsx'
import { useReader } from '../context.ts'
import styles from './rows.module.css'

export function useFolder(): string | undefined {
  const { sessionId } = useReader()
  return useSessionStore(({ byId }) => byId.get(sessionId)?.cwd)
}

interface PathLinkProps extends FileReference {
  readonly field?: string
}

export function PathLink({ path, line, field }: PathLinkProps): ReactNode {
  const [folder, { openFile }] = [useFolder(), useReader()]
  // The match may be in the part that is usually left out.
  const shown = useIsSought(field) ? path : shownPath(path, folder)
  return (
    <button
      type="button"
      className={styles.path}
      onClick={(event) => openFile({ path, line }, event.ctrlKey || event.metaKey)}
    >
      <span data-field={field}>{shown}</span>
      {line !== undefined && `:${line}`}
    </button>
  )
}
