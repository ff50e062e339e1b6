import { CircleHelp, FoldVertical } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Refusal, TranscriptUpdate } from '../../../common/transcript/index.ts'
import { RefusalActions } from '../../approvals/index.ts'
import { PlainText } from '../../code/index.ts'
import { useReader } from '../context.ts'
import { Prose } from './fields.tsx'
import { Attachments } from './Attachments.tsx'
import { Fold } from './Fold.tsx'
import { Note } from './Note.tsx'
import { OtherSession } from './OtherSession.tsx'
import { PlanCard } from './PlanCard.tsx'
import styles from './rows.module.css'
import { Subagent } from './Subagent.tsx'
import { TaskCard } from './TaskCard.tsx'
import { Json } from './ToolDetails.tsx'

interface Props<Kind = TranscriptUpdate['kind']> {
  readonly index: number
  readonly update: Extract<TranscriptUpdate, { kind: Kind }>
}

function Compaction({ index, update: { status, summary, error } }: Props<'compaction'>): ReactNode {
  if (error || status === 'failed')
    return (
      <Note tone="warning" title="The context could not be compacted">
        {error}
      </Note>
    )
  const label =
    status === 'in_progress'
      ? 'Compacting the context…'
      : status === 'cancelled'
        ? 'Compaction cancelled'
        : 'Context compacted'
  return (
    <Fold index={index} icon={<FoldVertical size={14} />} label={label}>
      <Prose
        field="text"
        text={summary || 'The agent gave no summary. This transcript still has everything.'}
        className={styles.aside}
      />
    </Fold>
  )
}

function OpenRefused({ refusal }: { readonly refusal: Refusal }): ReactNode {
  return <RefusalActions sessionId={useReader().sessionId} refusal={refusal} />
}

export function Update({ index, update }: Props): ReactNode {
  switch (update.kind) {
    case 'plan':
      return <PlanCard plan={update} />
    case 'compaction':
      return <Compaction index={index} update={update} />
    case 'subagent':
      return <Subagent index={index} update={update} />
    case 'task':
      return <TaskCard sessionId={update.sessionId} />
    case 'content':
      return <Attachments blocks={[update.block]} />
    case 'notice':
      return (
        <Note
          tone={({ info: 'neutral', warning: 'warning', error: 'danger' } as const)[update.severity]}
          title={<span data-field="title">{update.title}</span>}
          action={
            update.refusal ? (
              <OpenRefused refusal={update.refusal} />
            ) : (
              update.sessionId && <OtherSession sessionId={update.sessionId} />
            )
          }
        >
          <div data-field="description">
            <PlainText text={update.description ?? ''} />
          </div>
        </Note>
      )
    case 'unknown':
      return (
        <Fold index={index} icon={<CircleHelp size={14} />} label={`Unknown part: ${update.name}`}>
          <p className={styles.facts}>This version of Weft does not understand it. It is kept as the agent sent it.</p>
          <Json value={update.value} />
        </Fold>
      )
  }
}
