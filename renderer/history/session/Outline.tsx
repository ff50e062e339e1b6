import { ListTree } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { VList, type VListHandle } from 'virtua'
import type { OutlinePrompt } from '../../../common/history.ts'
import { openSession } from '../../app/index.ts'
import { subscribe } from '../../connection/index.ts'
import { useReadersPlace } from '../../transcript/index.ts'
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
  const place = useReadersPlace(sessionId) ?? Infinity
  const current = Math.max(0, prompts?.findLastIndex(({ item }) => item <= place) ?? 0)
  const list = useRef<VListHandle>(null)
  useEffect(() => {
    list.current?.scrollToIndex(current, { align: 'nearest' })
  }, [current])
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

  return (
    <VList ref={list} className={styles.outline} data={prompts} onKeyDown={moveAmongStops}>
      {({ item, at, text }, position) => (
        <button
          key={item}
          type="button"
          data-stop
          className={styles.line}
          aria-current={position === current}
          onClick={() => openSession(sessionId, { item })}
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
