import { Brain } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ItemOf } from '../../../common/transcript/index.ts'
import { Prose } from './fields.tsx'
import { Fold } from './Fold.tsx'
import styles from './rows.module.css'

function thoughtFor(ms: number): string {
  const seconds = Math.round(ms / 1000)
  if (seconds === 0) return 'Thought for a moment'
  return seconds < 60 ? `Thought for ${seconds} s` : `Thought for ${Math.floor(seconds / 60)} min ${seconds % 60} s`
}

const icon = <Brain size={14} />

export function Reasoning({
  item,
  streaming,
}: {
  readonly item: ItemOf<'reasoning'>
  readonly streaming: boolean
}): ReactNode {
  return (
    <Fold
      index={item.index}
      live={streaming}
      icon={icon}
      label={streaming ? 'Thinking…' : thoughtFor(item.lastAt - item.at)}
    >
      <Prose field="text" text={item.text} streaming={streaming} className={styles.aside} />
    </Fold>
  )
}
