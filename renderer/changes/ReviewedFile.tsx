import { FileText, MessageSquare, Undo2 } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { openFile } from '../app/index.ts'
import { useNear } from '../code/index.ts'
import { Badge, Checkbox, DiffStat, IconButton, plural } from '../ui/index.ts'
import shared from './changes.module.css'
import { CHANGED_BY_OTHERS, FileStatus, FileToggle } from './FileList.tsx'
import styles from './review.module.css'
import { ReviewedPatch, type ReviewedPatchProps } from './ReviewedPatch.tsx'
import type { Reviewing } from './use-review.ts'

const LINE_HEIGHT = 19

export function CommentCount({ path, review }: { readonly path: string; readonly review: Reviewing }): ReactNode {
  const count = review.comments.filter((comment) => comment.path === path).length
  return (
    count > 0 && (
      <Badge tone="accent" role="img" aria-label={plural(count, 'comment')}>
        <MessageSquare size={11} /> {count}
      </Badge>
    )
  )
}

interface ReviewedFileProps extends ReviewedPatchProps {
  readonly open: boolean
  readonly onToggle: () => void
  readonly onViewed: (viewed: boolean) => void
  /** Whether the file can be opened. */
  readonly onDisk: boolean
}

/** One file of a review. Its diff is fetched when it comes near the screen. */
export function ReviewedFile({ open, onToggle, onViewed, onDisk, ...patch }: ReviewedFileProps): ReactNode {
  const { file, changes, review, onRevert } = patch
  const { path, status, author, added, removed } = file
  const element = useRef<HTMLLIElement>(null)
  const near = useNear(element)
  return (
    <li ref={element} data-path={path}>
      <div className={shared.fileBar}>
        <FileToggle {...{ path, open, onToggle }} from={file.from}>
          <FileStatus status={status} />
        </FileToggle>
        {author !== 'session' && <Badge tone="warning">{CHANGED_BY_OTHERS[author]}</Badge>}
        <CommentCount {...{ path, review }} />
        <DiffStat {...{ added, removed }} />
        {onRevert && <IconButton size="small" icon={Undo2} label="Revert the file" onClick={() => onRevert(file)} />}
        {onDisk && status !== 'deleted' && (
          <IconButton
            size="small"
            icon={FileText}
            label="Open the file"
            onClick={() => openFile(patch.sessionId, `${changes.root}/${path}`)}
          />
        )}
        <Checkbox label="Viewed" className={styles.viewed} checked={review.viewed.includes(path)} onChange={onViewed} />
      </div>
      {open && (near ? <ReviewedPatch {...patch} /> : <div style={{ height: (added + removed + 6) * LINE_HEIGHT }} />)}
    </li>
  )
}
