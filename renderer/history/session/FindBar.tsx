import { ChevronDown, ChevronUp, X } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react'
import type { FindResult } from '../../../common/history.ts'
import { usePane } from '../../app/index.ts'
import { useFeed } from '../../connection/index.ts'
import { revealItem } from '../../transcript/index.ts'
import { cx, IconButton, isComposing, Marked, TextField } from '../../ui/index.ts'
import styles from './FindBar.module.css'

interface FindBarProps {
  readonly sessionId: string
  readonly onClose: () => void
}

/** Finds text in the whole of a session. It starts at the latest match, as the reader usually is at the end. */
export default function FindBar({ sessionId, onClose }: FindBarProps): ReactNode {
  const [query, setQuery] = useState('')
  const { value, error } = useFeed('history.find', query ? { sessionId, query } : undefined)
  const matches = value?.matches ?? []
  // The match is held by its place, so that new ones from a running turn do not move the reader.
  const [chosen, setChosen] = useState<FindResult['matches'][number]>()
  const position = matches.findLastIndex(
    ({ item, occurrence }) => chosen && (item - chosen.item || occurrence - chosen.occurrence) <= 0,
  )
  const current = Math.max(0, position)
  const match = chosen && matches[current]
  if (!chosen && matches.length > 0) setChosen(matches.at(-1))

  function step(by: 1 | -1): void {
    const next = matches.at((current + by) % matches.length)
    // A copy, so that stepping to the only match shows it again.
    if (next) setChosen({ ...next })
  }

  const field = useRef<HTMLInputElement>(null)
  const request = usePane(sessionId, 'find')
  useEffect(() => {
    field.current?.focus()
    field.current?.select()
  }, [request])

  useEffect(() => {
    if (!chosen) return undefined
    revealItem(sessionId, { item: chosen.item, found: { ...chosen, sought: { text: query } } })
    return () => revealItem(sessionId, undefined)
  }, [sessionId, query, chosen])

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event.nativeEvent)) return
    const inField = event.target === field.current
    if (event.key === 'Escape') onClose()
    else if (event.key === 'Enter' && inField) step(event.shiftKey ? 1 : -1)
    else if (event.key === 'ArrowUp') step(-1)
    else if (event.key === 'ArrowDown') step(1)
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
          setChosen(undefined)
        }}
      />
      <span role="status" className={styles.count}>
        {value &&
          (match
            ? `${(value.total - matches.length + current + 1).toLocaleString('en')} of ${value.total.toLocaleString('en')}`
            : 'No matches')}
      </span>
      <span className={cx('truncate', styles.context)}>
        {error?.message ?? (match && <Marked snippet={match.snippet} />)}
      </span>
      <IconButton
        size="small"
        icon={ChevronUp}
        label="Earlier match"
        data-repeats
        shortcut="Enter"
        disabled={!match}
        onClick={() => step(-1)}
      />
      <IconButton
        size="small"
        icon={ChevronDown}
        label="Later match"
        data-repeats
        shortcut="Shift+Enter"
        disabled={!match}
        onClick={() => step(1)}
      />
      <IconButton size="small" icon={X} label="Close find" shortcut="Escape" onClick={onClose} />
    </div>
  )
}
