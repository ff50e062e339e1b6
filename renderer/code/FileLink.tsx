import { createContext, type ReactNode, use } from 'react'
import { hasSelection } from './pieces/KeepSelection.tsx'
import styles from './code.module.css'
import { type FileReference, filesIn } from './file-references.ts'

/** Opens a file of the folder that the text is about, in the viewer or `inEditor`. Without it, paths stay text. */
export const OpenFileContext = createContext<((file: FileReference, inEditor?: boolean) => void) | undefined>(undefined)

interface FileLinkProps {
  readonly file: FileReference
  /** Output can name hundreds of files, which would stand between the keyboard and all that follows. */
  readonly skipsTab?: boolean
  readonly children: ReactNode
}

export function FileLink({ file, skipsTab, children }: FileLinkProps): ReactNode {
  const open = use(OpenFileContext)
  if (!open) return children
  return (
    <span
      role="link"
      tabIndex={skipsTab ? -1 : 0}
      className={styles.fileLink}
      data-tooltip={`Open ${file.path}${file.line ? ` at line ${file.line}` : ''}`}
      onClick={(event) => hasSelection() || open(file, event.ctrlKey || event.metaKey)}
      onKeyDown={(event) => event.key === 'Enter' && open(file, event.ctrlKey || event.metaKey)}
    >
      {children}
    </span>
  )
}

/** Text with each path in it as a link. */
export function withFileLinks(text: string, skipsTab = false): ReactNode {
  const nodes: ReactNode[] = []
  let at = 0
  for (const { file, start, end } of filesIn(text)) {
    nodes.push(
      text.slice(at, start),
      <FileLink key={start} file={file} skipsTab={skipsTab}>
        {text.slice(start, end)}
      </FileLink>,
    )
    at = end
  }
  return at === 0 ? text : [...nodes, text.slice(at)]
}
