import { Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Comment } from '../../common/reviews.ts'
import { useAgentName } from '../agents/index.ts'
import { AgentMark, Badge, cx, IconButton, TextArea } from '../ui/index.ts'
import styles from './review.module.css'
import type { Reviewing } from './use-review.ts'

interface CommentBoxProps {
  readonly comment: Comment
  readonly review: Reviewing
  /** It does not stand under its line, so it says which that is. */
  readonly apart?: boolean
}

export function CommentBox({ comment, review, apart }: CommentBoxProps): ReactNode {
  const { id, path, line, text, agent, outdated } = comment
  const agentName = useAgentName(agent ?? '')
  const [typed, setTyped] = useState<string>()
  const remark = typed ?? comment.remark

  function edit(next: string): void {
    setTyped(next)
    review.save({ ...comment, remark: next })
  }

  return (
    <div className={styles.comment} role="group" aria-label={`Comment on ${path}, line ${line}`} data-comment>
      <div className={styles.commentHead}>
        {agent && <AgentMark agent={agent} />}
        <strong>{agent ? agentName : 'You'}</strong>
        {apart && (
          <span className="truncate">
            {path}, line {line}
          </span>
        )}
        {outdated && <Badge tone="warning">The line has changed</Badge>}
        <IconButton size="small" icon={Trash2} label="Drop the comment" onClick={() => review.drop(id)} />
      </div>
      {(apart || outdated) && text.trim() && <code className={cx('truncate', styles.quote)}>{text.trim()}</code>}
      <TextArea
        hideLabel
        label={`${agent ? `${agentName}’s` : 'Your'} comment on line ${line}`}
        placeholder="What should change here?"
        rows={1}
        autoFocus={id === review.newest && comment.remark === ''}
        value={remark}
        onChange={edit}
        onKeyDown={(event) => {
          if (event.key !== 'Escape' || remark) return
          event.preventDefault()
          review.drop(id)
        }}
      />
    </div>
  )
}
