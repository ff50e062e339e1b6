import { ChevronDown, ChevronUp, X } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react'
import { usePane } from '../../app/index.ts'
import { useFeed } from '../../connection/index.ts'
import { revealItem } from '../../transcript/index.ts'
import { cx, IconButton, isComposing, TextField } from '../../ui/index.ts'
import { Marked } from '../Marked.tsx'
import styles from './FindBar.module.css'

interface FindBarProps {
  readonly sessionId: string
  readonly onClose: () => void
}

/** Finds text in the whole of a session. It starts at the latest match, as the reader usually is at the end. */
export default function FindBar({ sessionId, onClose }: FindBarProps): ReactNode {
  const [query, setQuery] = useState('')
  const [stepsBack, setStepsBack] = useState(0)
  const { value, error } = useFeed('history.find', query ? { sessionId, query } : undefined)
  const count = value?.matches.length ?? 0
  const back = count === 0 ? 0 : ((stepsBack % count) + count) % count
  const match = value?.matches[count - 1 - back]

  const field = useRef<HTMLInputElement>(null)
  const request = usePane(sessionId, 'find')
  useEffect(() => {
    field.current?.focus()
    field.current?.select()
  }, [request])

  useEffect(() => {
    if (!match) return undefined
    revealItem(sessionId, { item: match.item, mark: query, occurrence: match.occurrence })
    return () => revealItem(sessionId, undefined)
  }, [sessionId, query, match, stepsBack])

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event.nativeEvent)) return
    const inField = event.target === field.current
    if (event.key === 'Escape') onClose()
    else if (event.key === 'Enter' && inField) setStepsBack(stepsBack + (event.shiftKey ? -1 : 1))
    else if (event.key === 'ArrowUp') setStepsBack(stepsBack + 1)
    else if (event.key === 'ArrowDown') setStepsBack(stepsBack - 1)
    else return
    event.preventDefault()
    event.stopPropagation()
  }

  return (
    <div role="group" aria-label="Find" className={styles.bar} onKeyDown={onKeyDown}>
      <TextField
        ref={field}
        label="Find in this session"
        hideLabel
        placeholder="Find in this session"
        className={styles.field}
        value={query}
        onChange={(text) => {
          setQuery(text)
          setStepsBack(0)
        }}
      />
      <span role="status" className={styles.count}>
        {value &&
          (match
            ? `${(value.total - back).toLocaleString('en')} of ${value.total.toLocaleString('en')}`
            : 'No matches')}
      </span>
      <span className={cx('truncate', styles.context)}>
        {error?.message ?? (match && <Marked snippet={match.snippet} />)}
      </span>
      <IconButton
        size="small"
        icon={ChevronUp}
        label="Earlier match"
        shortcut="Enter"
        disabled={!match}
        onClick={() => setStepsBack(stepsBack + 1)}
      />
      <IconButton
        size="small"
        icon={ChevronDown}
        label="Later match"
        shortcut="Shift+Enter"
        disabled={!match}
        onClick={() => setStepsBack(stepsBack - 1)}
      />
      <IconButton size="small" icon={X} label="Close find" shortcut="Escape" onClick={onClose} />
    </div>
  )
}
