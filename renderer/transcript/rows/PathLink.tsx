import type { ReactNode } from 'react'
import { shortPath, useSessionStore } from '../../app/index.ts'
import type { FileReference } from '../../code/index.ts'
import { useIsSought } from './fields.tsx'
import { useReader } from '../context.ts'
import styles from './rows.module.css'

export function useFolder(): string | undefined {
  const { sessionId } = useReader()
  return useSessionStore(({ byId }) => byId.get(sessionId)?.cwd)
}

/** A path as the user thinks of it: from the session's folder, when it is in there. */
export const shownPath = (path: string, folder: string | undefined): string =>
  folder && path.startsWith(folder) && /^[/\\]./.test(path.slice(folder.length))
    ? path.slice(folder.length + 1)
    : shortPath(path)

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
