import { File } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { activeSessionId, type Behaviours, openFile } from '../app/index.ts'
import { useCall } from '../connection/index.ts'
import { type Option, SearchDialog, showDialog } from '../ui/index.ts'
import styles from './files.module.css'

function GoToFile({ sessionId, onClose }: { readonly sessionId: string; readonly onClose: () => void }): ReactNode {
  const [typed, setTyped] = useState('')
  // A compiler's `name:12:5` can be pasted as it is.
  const [, query = '', line] = /^(.*?)(?::(\d*)(?::\d*)?)?$/.exec(typed.trim()) ?? []
  const { value: found = [], error, loading } = useCall('workspace.findFiles', { sessionId, query })

  const optionFor = (path: string): Option => ({
    key: path,
    content: (
      <>
        <File size={14} />
        <span className={styles.name}>{path.split('/').at(-1)}</span>
        <span className={styles.folder}>{path.split('/').slice(0, -1).join('/')}</span>
      </>
    ),
    pick() {
      onClose()
      openFile(sessionId, path, line ? Number(line) : undefined)
    },
  })
  // A file that git ignores is not listed, but can be opened by its path.
  const paths = found.length === 0 && !loading && /[./]/.test(query) ? [query] : found.map(({ path }) => path)

  return (
    <SearchDialog
      label="Go to file"
      placeholder="File name, or name:line"
      typed={typed}
      onType={setTyped}
      options={paths.map(optionFor)}
      empty={loading ? undefined : (error?.message ?? 'No file matches.')}
      onClose={onClose}
    />
  )
}

export const goToFile = (sessionId: string): void =>
  showDialog((close) => <GoToFile sessionId={sessionId} onClose={close} />)

export const fileCommands = {
  'file.goTo': { enabled: () => activeSessionId() !== undefined, run: () => goToFile(activeSessionId() ?? '') },
} satisfies Partial<Behaviours>
