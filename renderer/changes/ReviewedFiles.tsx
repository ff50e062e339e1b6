import { Check } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import type { ChangedFile } from '../../common/workspace.ts'
import { Button, DiffStat, plural } from '../ui/index.ts'
import shared from './changes.module.css'
import { CommentBox } from './CommentBox.tsx'
import { FileName, FileStatus } from './FileList.tsx'
import styles from './review.module.css'
import { CommentCount, ReviewedFile } from './ReviewedFile.tsx'
import type { ReviewedPatchProps } from './ReviewedPatch.tsx'

const PAGE = 200
/** A longer diff is most likely generated, and stays folded until it is asked for. */
const MOST_LINES = 1000

interface ReviewedFilesProps extends Omit<ReviewedPatchProps, 'file'> {
  /** Adds a list of the files at the side. */
  readonly wide: boolean
  readonly onDisk: boolean
  /** Comes before the files. */
  readonly children?: ReactNode
}

export function ReviewedFiles({ wide, children, ...common }: ReviewedFilesProps): ReactNode {
  const { changes, review } = common
  const [count, setCount] = useState(PAGE)
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean | undefined>>(new Map())
  const list = useRef<HTMLUListElement>(null)
  const files = changes.files.slice(0, count)
  const viewed = new Set(review.viewed)
  const commented = new Set(review.comments.map(({ path }) => path))
  const elsewhere = review.comments.filter(({ path }) => !files.some((file) => file.path === path))

  const isOpen = ({ path, added, removed }: ChangedFile): boolean =>
    toggled.get(path) ?? (!viewed.has(path) && (added + removed <= MOST_LINES || commented.has(path)))
  const setOpen = (path: string, open?: boolean): void => setToggled(new Map(toggled).set(path, open))
  const elementOf = (path: string): Element | null | undefined =>
    list.current?.querySelector(`:scope > [data-path="${CSS.escape(path)}"]`)

  function goTo(path: string): void {
    flushSync(() => setOpen(path, true))
    elementOf(path)?.scrollIntoView()
    elementOf(path)?.querySelector('button')?.focus({ preventScroll: true })
  }

  function setViewed(path: string, isViewed: boolean): void {
    flushSync(() => {
      review.markViewed(path, isViewed)
      setOpen(path)
    })
    // A long diff that folds would otherwise leave the reader somewhere in the files after it.
    if (isViewed) elementOf(path)?.scrollIntoView({ block: 'nearest' })
  }

  return (
    <div className={styles.columns} data-split={common.split}>
      {wide && files.length > 0 && (
        <nav className={styles.index} aria-label="Changed files">
          <p>
            {changes.files.filter(({ path }) => viewed.has(path)).length} of {plural(changes.files.length, 'file')}{' '}
            viewed
          </p>
          {files.map(({ path, status, added, removed }) => (
            <button
              key={path}
              type="button"
              data-tooltip={path}
              data-viewed={viewed.has(path)}
              onClick={() => goTo(path)}
            >
              {viewed.has(path) ? <Check size={12} role="img" aria-label="viewed" /> : <FileStatus status={status} />}
              <FileName path={path} />
              <CommentCount {...{ path, review }} />
              <DiffStat {...{ added, removed }} />
            </button>
          ))}
        </nav>
      )}
      <div className={shared.scroller}>
        {elsewhere.map((comment) => (
          <CommentBox key={comment.id} apart {...{ comment, review }} />
        ))}
        {children}
        {files.length > 0 && (
          <ul ref={list} className={shared.files} aria-label="Files">
            {files.map((file) => (
              <ReviewedFile
                key={file.path}
                {...common}
                file={file}
                open={isOpen(file)}
                onToggle={() => setOpen(file.path, !isOpen(file))}
                onViewed={(isViewed) => setViewed(file.path, isViewed)}
              />
            ))}
          </ul>
        )}
        {changes.files.length > count && (
          <Button variant="ghost" className={shared.padded} onClick={() => setCount(count + PAGE)}>
            Show more of {plural(changes.files.length, 'file')}
          </Button>
        )}
      </div>
    </div>
  )
}
