import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { ChangedFile } from '../../common/workspace.ts'
import { Badge, baseName, Button, cx, DiffStat, plural, type Tone } from '../ui/index.ts'
import styles from './changes.module.css'

export type ListedFile = Pick<ChangedFile, 'path' | 'status'> & Partial<ChangedFile>

const PAGE = 100

const statuses: Record<ChangedFile['status'], { letter: string; tone: Tone }> = {
  added: { letter: 'A', tone: 'success' },
  modified: { letter: 'M', tone: 'warning' },
  deleted: { letter: 'D', tone: 'danger' },
  renamed: { letter: 'R', tone: 'accent' },
}

export function FileStatus({ status }: Pick<ChangedFile, 'status'>): ReactNode {
  const { letter, tone } = statuses[status]
  return (
    <span role="img" aria-label={status} data-tooltip={status} data-tone={tone} className={styles.status}>
      {letter}
    </span>
  )
}

/** The name comes first, so that it is the folder that a narrow place cuts short. */
export function FileName({ path, from }: Pick<ChangedFile, 'path' | 'from'>): ReactNode {
  const name = baseName(path)
  return (
    <span className={styles.name}>
      <span className="truncate">{name}</span>{' '}
      <span className={cx('truncate', styles.quiet)}>
        {path.slice(0, path.lastIndexOf(name)).replace(/\/$/, '')} {from && `← ${from}`}
      </span>
    </span>
  )
}

interface FileToggleProps {
  readonly path: string
  readonly from?: string
  readonly open: boolean
  readonly onToggle: () => void
  readonly children?: ReactNode
}

/** A file's name and folder, as the button that shows and hides its diff. */
export function FileToggle({ path, from, open, onToggle, children }: FileToggleProps): ReactNode {
  return (
    <button type="button" className={styles.fileToggle} aria-expanded={open} data-tooltip={path} onClick={onToggle}>
      <ChevronRight size={14} />
      {children}
      <FileName path={path} from={from} />
    </button>
  )
}

interface FileListProps<File extends ListedFile> {
  readonly files: readonly File[]
  readonly renderDiff: (file: File) => ReactNode
  readonly startsOpen?: (file: File, index: number) => boolean
  /** A warning beside a file that is not the session's alone. */
  readonly warnings?: Partial<Record<ChangedFile['author'], string>>
  readonly before?: (file: File) => ReactNode
}

export const CHANGED_BY_OTHERS = { both: 'Also changed by others', others: 'Changed only by others' }

export function FileList<File extends ListedFile>(props: FileListProps<File>): ReactNode {
  const { files, renderDiff, startsOpen, warnings, before } = props
  const [shown, setShown] = useState(PAGE)
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map())
  return (
    <>
      <ul className={cx(styles.files, styles.boxed)} aria-label="Files">
        {files.slice(0, shown).map((file, index) => {
          const { path, author, added = 0, removed = 0 } = file
          const open = toggled.get(path) ?? startsOpen?.(file, index) ?? false
          const warning = author && warnings?.[author]
          return (
            <li key={path}>
              <div className={styles.fileBar}>
                {before?.(file)}
                <FileToggle
                  {...{ path, open }}
                  from={file.from}
                  onToggle={() => setToggled(new Map(toggled).set(path, !open))}
                >
                  <FileStatus status={file.status} />
                </FileToggle>
                {warning && <Badge tone="warning">{warning}</Badge>}
                <DiffStat added={added} removed={removed} />
              </div>
              {open && renderDiff(file)}
            </li>
          )
        })}
      </ul>
      {files.length > shown && (
        <Button variant="ghost" className={styles.padded} onClick={() => setShown(shown + PAGE)}>
          Show more of {plural(files.length, 'file')}
        </Button>
      )}
    </>
  )
}

/** Whether a diff is worth drawing before it is asked for. */
export const isGlanceable = ({ added = 0, removed = 0 }: ListedFile, index: number): boolean =>
  index < 12 && added + removed <= 400
