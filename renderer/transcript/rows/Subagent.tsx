import { Bot, Brain } from 'lucide-react'
import { type ReactNode, use, useState } from 'react'
import type { TranscriptUpdate } from '../../../common/transcript/index.ts'
import { call } from '../../connection/index.ts'
import { Prose, useIsSought } from './fields.tsx'
import { attempt, Badge, Button } from '../../ui/index.ts'
import { TurnActionsContext, useReader } from '../context.ts'
import { Fold, FoldLine } from './Fold.tsx'
import { PlanCard } from './PlanCard.tsx'
import styles from './rows.module.css'

interface SubagentProps {
  readonly index: number
  readonly update: Extract<TranscriptUpdate, { kind: 'subagent' }>
}

const spelled = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ')

function Thoughts({ text }: { readonly text: string }): ReactNode {
  const [chosen, setOpen] = useState(false)
  const open = useIsSought('thoughts') || chosen
  return (
    <>
      <FoldLine icon={<Brain size={14} />} label="Thoughts" open={open} onToggle={() => setOpen(!open)} />
      {open && <Prose field="thoughts" text={text} className={styles.thoughts} />}
    </>
  )
}

export function Subagent({ index, update }: SubagentProps): ReactNode {
  const { id, title, description, state, text, thoughts, plan, cancellable } = update
  const { sessionId } = useReader()
  // A replay offers no Cancel, since a sub-agent that it shows as working has already ended.
  const acts = use(TurnActionsContext) !== undefined
  const aside = (
    <>
      {state && <Badge tone={state === 'failed' ? 'danger' : 'neutral'}>{spelled(state)}</Badge>}
      {cancellable && acts && (
        <Button
          size="small"
          variant="ghost"
          aria-label={`Cancel ${title || 'the sub-agent'}`}
          onClick={() => attempt(() => call('agents.cancelSubagent', { sessionId, subagent: id }))}
        >
          Cancel
        </Button>
      )}
    </>
  )
  return (
    <Fold index={index} icon={<Bot size={14} />} label={title ? `Sub-agent: ${title}` : 'Sub-agent'} aside={aside}>
      {description && (
        <p className={styles.facts} data-field="description">
          {description}
        </p>
      )}
      {thoughts && <Thoughts text={thoughts} />}
      {plan && !plan.removed && <PlanCard plan={plan} />}
      <Prose field="text" text={text || 'It has said nothing so far.'} className={styles.aside} />
    </Fold>
  )
}
