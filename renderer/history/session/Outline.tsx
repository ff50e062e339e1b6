import { ListTree } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { VList } from 'virtua'
import type { OutlinePrompt } from '../../../common/history.ts'
import { openSession } from '../../app/index.ts'
import { subscribe } from '../../connection/index.ts'
import { Banner, EmptyState, formatDateTime, formatTime } from '../../ui/index.ts'
import { moveAmongStops } from '../arrow-keys.ts'
import styles from './panels.module.css'

function usePrompts(sessionId: string): { prompts?: readonly OutlinePrompt[]; error?: Error } {
  const [state, setState] = useState<ReturnType<typeof usePrompts>>({})
  useEffect(() => {
    let prompts: readonly OutlinePrompt[] = []
    return subscribe('history.outline', () => ({ sessionId, after: prompts.at(-1)?.item ?? -1 }), {
      onValue: (more) => setState({ prompts: (prompts = [...prompts, ...more]) }),
      onError: (error) => setState({ error }),
    })
  }, [sessionId])
  return state
}

export default function Outline({ sessionId }: { readonly sessionId: string }): ReactNode {
  const { prompts, error } = usePrompts(sessionId)
  const [chosen, setChosen] = useState<number>()
  if (error) return <Banner tone="danger">{error.message}</Banner>
  if (!prompts) return null
  if (prompts.length === 0) {
    return (
      <EmptyState
        icon={ListTree}
        title="No prompts yet"
        description="Each prompt that you send is listed here, to jump back to."
      />
    )
  }

  function jumpTo(item: number): void {
    setChosen(item)
    openSession(sessionId, { item })
  }

  return (
    <VList className={styles.outline} data={prompts} onKeyDown={moveAmongStops}>
      {({ item, at, text }, position) => (
        <button
          key={item}
          type="button"
          data-stop
          className={styles.line}
          aria-current={item === chosen}
          onClick={() => jumpTo(item)}
        >
          <span className={styles.number}>{position + 1}</span>
          <span className={styles.prompt}>{text}</span>
          <span className={styles.aside} data-tooltip={formatDateTime(at)}>
            {formatTime(at)}
          </span>
        </button>
      )}
    </VList>
  )
}
