import { Trash2 } from 'lucide-react'
import { type ComponentProps, type ReactNode, useCallback, useState } from 'react'
import type { DiffPlace } from '../code/index.ts'
import { IconButton, TextArea } from '../ui/index.ts'
import styles from './changes.module.css'
import { changeComments, samePlace, useComments } from './comments.ts'
import { FilePatch } from './FilePatch.tsx'

type Props = ComponentProps<typeof FilePatch> & { readonly checkpoint?: number }

/** A file's diff, with a box for a comment under any line. */
export function CommentedPatch({ checkpoint, ...props }: Props): ReactNode {
  const { sessionId, file } = props
  const { path } = file
  const comments = useComments(sessionId)
  const [latest, setLatest] = useState<DiffPlace>()

  const onComment = useCallback(
    (line: DiffPlace) => {
      const place = { ...line, path, checkpoint }
      setLatest(line)
      changeComments(sessionId, (all) =>
        all.some((each) => samePlace(each, place)) ? all : [...all, { ...place, remark: '' }],
      )
    },
    [sessionId, path, checkpoint],
  )

  function renderAfterLine(line: DiffPlace): ReactNode {
    const place = { ...line, path, checkpoint }
    const comment = comments.find((each) => samePlace(each, place))
    if (!comment) return null
    const edit = (remark: string): void =>
      changeComments(sessionId, (all) => all.map((each) => (samePlace(each, place) ? { ...each, remark } : each)))
    const remove = (): void => changeComments(sessionId, (all) => all.filter((each) => !samePlace(each, place)))
    return (
      <div className={styles.comment}>
        <TextArea
          hideLabel
          label={`Your comment on line ${line.line}`}
          placeholder="What should change here?"
          rows={2}
          autoFocus={comment.remark === '' && latest?.line === line.line && latest.side === line.side}
          value={comment.remark}
          onChange={edit}
          onKeyDown={({ key }) => key === 'Escape' && !comment.remark && remove()}
        />
        <IconButton size="small" icon={Trash2} label="Remove the comment" onClick={remove} />
      </div>
    )
  }

  return <FilePatch {...props} onComment={onComment} renderAfterLine={renderAfterLine} />
}
