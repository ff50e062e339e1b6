import { AudioLines, FileText, TriangleAlert, X } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { SessionState } from '../../common/sessions.ts'
import { setDraft, useDraftValue } from '../app/index.ts'
import { IconButton } from '../ui/index.ts'
import { attachmentName, refusal } from './attachments.ts'
import styles from './Composer.module.css'

interface Props {
  readonly sessionId: string
  readonly accepts: SessionState['accepts']
}

/** Mentions get no chip, since they stand in the text. */
export const AttachmentChips = memo(function AttachmentChips({ sessionId, accepts }: Props): ReactNode {
  const attachments = useDraftValue(sessionId, (draft) => draft.attachments)
  const files = attachments.filter((block) => block.type !== 'resource_link')
  if (files.length === 0) return null
  return (
    <ul className={styles.chips} aria-label="Attachments">
      {files.map((block, index) => {
        const name = attachmentName(block)
        const refused = refusal(block, accepts)
        return (
          <li key={index} className={styles.chip} data-tone={refused && 'danger'} data-tooltip={refused ?? name}>
            {refused ? (
              <TriangleAlert size={14} role="img" aria-label={refused} />
            ) : block.type === 'image' ? (
              <img src={`data:${block.mimeType};base64,${block.data}`} alt="" />
            ) : block.type === 'audio' ? (
              <AudioLines size={14} />
            ) : (
              <FileText size={14} />
            )}
            <span className="truncate">{name}</span>
            <IconButton
              size="small"
              icon={X}
              label={`Remove ${name}`}
              onClick={() => setDraft(sessionId, { attachments: attachments.filter((other) => other !== block) })}
            />
          </li>
        )
      })}
    </ul>
  )
})
