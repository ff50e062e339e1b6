import type { ReactNode } from 'react'
import { shortPath, useSessionStore } from '../../app/index.ts'
import { call } from '../../connection/index.ts'
import { attempt } from '../../ui/index.ts'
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

export function useOpenPath(): (path: string, line?: number) => void {
  const folder = useFolder()
  return (path, line) => {
    const absolute = /^([/\\]|[a-z]:)/i.test(path) ? path : `${folder}/${path}`
    attempt(() => call('host.openInEditor', { path: absolute, line: line === undefined ? line : Math.trunc(line) }))
  }
}

export function PathLink({ path, line }: { readonly path: string; readonly line?: number }): ReactNode {
  const [folder, openPath] = [useFolder(), useOpenPath()]
  return (
    <button
      type="button"
      className={styles.path}
      data-tooltip="Open in the editor"
      onClick={() => openPath(path, line)}
    >
      {shownPath(path, folder)}
      {line !== undefined && `:${line}`}
    </button>
  )
}
