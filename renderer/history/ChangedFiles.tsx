import { FileMinus, FilePen, FilePlus, FileSymlink } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ChangedFile } from '../../common/history.ts'
import { DiffStat } from '../ui/index.ts'
import styles from './ChangedFiles.module.css'

const ICONS = { added: FilePlus, modified: FilePen, deleted: FileMinus, renamed: FileSymlink }
const MOST_FILES = 200

export function ChangedFiles({ files }: { readonly files: readonly ChangedFile[] }): ReactNode {
  return (
    <ul aria-label="Changed files" className={styles.files}>
      {files.slice(0, MOST_FILES).map(({ path, status, added = 0, removed = 0 }) => {
        const Icon = ICONS[status]
        return (
          <li key={path} data-tooltip={path}>
            <Icon size={13} role="img" aria-label={status} />
            <span className="truncate">{path}</span>
            <DiffStat added={added} removed={removed} />
          </li>
        )
      })}
      {files.length > MOST_FILES && <li>and {(files.length - MOST_FILES).toLocaleString('en')} more</li>}
    </ul>
  )
}
