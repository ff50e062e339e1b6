import { type ReactNode, useMemo, useState } from 'react'
import type { LineChange } from '../../common/line-change.ts'
import type { Comment } from '../../common/reviews.ts'
import { type ChangedFile, type ChangeSet, pathsOf } from '../../common/workspace.ts'
import { useAuthorMargin } from '../blame/index.ts'
import type { DiffPlace, LineRange } from '../code/index.ts'
import { useCall } from '../connection/index.ts'
import { CommentBox } from './CommentBox.tsx'
import { Patch } from './FilePatch.tsx'
import { HiddenLines } from './HiddenLines.tsx'
import { lastLineOf, mayGoOn, removesLine, showsLine, withContext } from './more-context.ts'
import type { Reviewing } from './use-review.ts'

export interface ReviewedPatchProps {
  readonly sessionId: string
  readonly changes: ChangeSet
  readonly file: ChangedFile
  readonly split: boolean
  readonly review: Reviewing
  /** With no change, the whole file. */
  readonly onRevert?: (file: ChangedFile, change?: LineChange) => void
}

const AROUND_COMMENT = 2

const linesOf = (text: string): string[] => text.replace(/\n$/, '').split('\n')

/** A file's diff with its comments, in which more context can be shown and single changes taken back. */
export function ReviewedPatch({ sessionId, changes, file, split, review, onRevert }: ReviewedPatchProps): ReactNode {
  const { from, to } = changes
  const { path, status } = file
  const loaded = useCall('workspace.patch', { sessionId, from, to, paths: pathsOf(file) })
  const plain = loaded.value
  const blame = useCall('blame.snapshot', file.added > 0 ? { sessionId, snapshot: to, path } : undefined)
  const margin = useAuthorMargin(blame.loading ? undefined : blame.value)
  const comments = review.comments.filter((comment) => comment.path === path)

  const [opened, setOpened] = useState<readonly LineRange[]>([])
  const wanted = [
    ...opened,
    ...comments
      .filter(({ side, line }) => side === 'new' && plain !== undefined && !showsLine(plain, line))
      .map(({ line }): LineRange => [line - AROUND_COMMENT, line + AROUND_COMMENT]),
  ]
  const sides = useCall(
    'tasks.file',
    wanted.length > 0 ? { id: sessionId, from, to, path, oldPath: file.from } : undefined,
  )
  // The patch and the text must be of the same snapshot.
  const text = loaded.loading || sides.loading ? undefined : sides.value?.after
  const lines = useMemo(() => (text ? linesOf(text) : undefined), [text])
  const patch = plain !== undefined && lines ? withContext(plain, lines, wanted) : plain

  const standsInline = ({ side, line, outdated }: Comment): boolean =>
    patch !== undefined && (side === 'new' ? showsLine(patch, line) : !outdated && removesLine(patch, line))
  const commentsAt = ({ side, line }: DiffPlace): Comment[] =>
    comments.filter((comment) => comment.side === side && comment.line === line && standsInline(comment))
  const show = (range: LineRange): void => setOpened([...opened, range])
  const hasBothSides = status === 'modified' || status === 'renamed'
  const expands = hasBothSides && text !== null

  return (
    <>
      {!loaded.loading &&
        !sides.loading &&
        comments
          .filter((comment) => !standsInline(comment))
          .map((comment) => <CommentBox key={comment.id} apart {...{ comment, review }} />)}
      <Patch
        path={path}
        loaded={{ value: patch, error: loaded.error }}
        layout={split && hasBothSides ? 'split' : 'unified'}
        margin={margin}
        onComment={(place) => review.begin(path, place)}
        renderAfterLine={(place) => {
          const here = commentsAt(place)
          return here.length > 0 && here.map((comment) => <CommentBox key={comment.id} {...{ comment, review }} />)
        }}
        onRevert={onRevert && hasBothSides && !loaded.loading ? (change) => onRevert(file, change) : undefined}
        renderHidden={expands ? (range) => <HiddenLines lines={range} onShow={show} /> : undefined}
      />
      {expands && patch !== undefined && mayGoOn(patch) && (
        <HiddenLines atEnd lines={[lastLineOf(patch) + 1, lines?.length ?? Infinity]} onShow={show} />
      )}
    </>
  )
}
