import { CircleSlash, type LucideIcon, ShieldX, Unplug } from 'lucide-react'
import type { ReactNode } from 'react'
import { useStore } from 'zustand'
import type { Failure, ItemOf, TranscriptItem, Usage } from '../../../common/transcript/index.ts'
import { openView } from '../../app/index.ts'
import { AnsiText, PlainText } from '../../code/index.ts'
import { Button, CopyButton, formatTokens } from '../../ui/index.ts'
import { useReader } from '../context.ts'
import { readAnswer } from '../journal-source.ts'
import { Actions } from './Actions.tsx'
import { Note } from './Note.tsx'
import styles from './rows.module.css'

const endings = new Map<string, { title: string; advice?: string; icon?: LucideIcon }>([
  ['cancelled', { title: 'Cancelled', icon: CircleSlash }],
  [
    'interrupted',
    { title: 'Interrupted', advice: 'Weft closed during this turn. Write to the agent to go on.', icon: Unplug },
  ],
  ['stopped_by_rule', { title: 'Stopped by a rule', icon: ShieldX }],
  ['max_tokens', { title: 'The answer reached the model’s token limit', advice: 'Ask the agent to continue.' }],
  ['max_turn_requests', { title: 'The agent reached its limit of steps for one turn', advice: 'Ask it to continue.' }],
  ['refusal', { title: 'The model declined to continue', advice: 'Try putting the request another way.' }],
  ['error', { title: 'The turn failed' }],
])

function Ending({ reason, failure }: { readonly reason: string; readonly failure?: Failure }): ReactNode {
  const { title, advice = '', icon } = endings.get(reason) ?? { title: `The turn ended: ${reason}` }
  const { message = advice, detail, fix } = failure ?? {}
  const tone = reason === 'error' ? 'danger' : reason === 'cancelled' && !failure ? 'neutral' : 'warning'
  const action = fix && (
    <Button size="small" onClick={() => openView({ type: 'settings', page: fix })}>
      {fix === 'agents' ? 'Open agent settings' : 'Open model settings'}
    </Button>
  )
  return (
    <Note tone={tone} icon={icon} title={title} action={action}>
      <div data-field="message">
        <PlainText text={message} />
      </div>
      {detail && (
        <div className={styles.panel} data-field="detail">
          <AnsiText text={detail} maxHeight={200} />
        </div>
      )}
    </Note>
  )
}

function tokensOf({ inputTokens, outputTokens, totalTokens }: Usage): string | undefined {
  if (inputTokens !== undefined && outputTokens !== undefined) {
    return `${formatTokens(inputTokens)} tokens in · ${formatTokens(outputTokens)} out`
  }
  return totalTokens === undefined ? undefined : `${formatTokens(totalTokens)} tokens`
}

function mayHaveAnswer(items: ReadonlyMap<number, TranscriptItem>, end: number): boolean {
  for (let index = end - 1; index >= 0; index--) {
    const type = items.get(index)?.type
    if (type === undefined || type === 'text') return true
    if (type === 'prompt' || type === 'finish') break
  }
  return false
}

export function Finish({ item }: { readonly item: ItemOf<'finish'> }): ReactNode {
  const { sessionId, feed } = useReader()
  const answered = useStore(feed.store, ({ items }) => mayHaveAnswer(items, item.index))
  const { reason, failure, usage } = item
  return (
    <>
      {(reason !== 'end_turn' || failure) && <Ending reason={reason} failure={failure} />}
      <div className={styles.footer}>
        {answered && <CopyButton label="Copy answer" text={() => readAnswer(sessionId, item.index)} />}
        <Actions item={item} />
        {usage && <span className={styles.usage}>{tokensOf(usage)}</span>}
      </div>
    </>
  )
}
