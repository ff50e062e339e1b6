import { Component, memo, type ReactNode, useRef } from 'react'
import { useStore } from 'zustand'
import { messageOf } from '../../../common/errors.ts'
import type { TranscriptItem } from '../../../common/transcript/index.ts'
import { Marked } from '../../ui/index.ts'
import { lineKey } from '../routines.ts'
import { Prose, SoughtField } from './fields.tsx'
import { RoutineLine } from './RoutineLine.tsx'
import { useReader } from '../context.ts'
import { rowGuess } from '../scroll/span.ts'
import { Changes } from './Changes.tsx'
import { Finish } from './Finish.tsx'
import { Note } from './Note.tsx'
import { Prompt } from './Prompt.tsx'
import { Reasoning } from './Reasoning.tsx'
import styles from './rows.module.css'
import { ToolCall } from './ToolCall.tsx'
import { Update } from './Update.tsx'
import { useMark } from './use-mark.ts'

function draw(item: TranscriptItem, streaming: boolean): ReactNode {
  switch (item.type) {
    case 'prompt':
      return <Prompt item={item} />
    case 'text':
      return item.text && <Prose field="text" text={item.text} streaming={streaming} className={styles.answer} />
    case 'reasoning':
      return <Reasoning item={item} streaming={streaming} />
    case 'tool':
      return <ToolCall item={item} />
    case 'update':
      return <Update index={item.index} update={item.update} />
    case 'changes':
      return <Changes item={item} />
    case 'finish':
      return <Finish item={item} />
  }
}

/** Whatever one item holds, the rest of the transcript stays readable. */
class Guard extends Component<{ readonly children: ReactNode }, { readonly error?: string }> {
  override state: { readonly error?: string } = {}

  static getDerivedStateFromError(error: unknown): { error: string } {
    return { error: messageOf(error) }
  }

  override render(): ReactNode {
    const { error } = this.state
    if (error === undefined) return this.props.children
    return (
      <Note tone="warning" title="This part cannot be shown">
        It is still in the session’s export. {error}
      </Note>
    )
  }
}

export const Row = memo(({ index }: { readonly index: number }) => {
  const { feed, marks, viewport } = useReader()
  const item = useStore(feed.store, ({ items }) => items.get(index))
  const open = item && 'done' in item && !item.done
  const streaming = useStore(feed.store, ({ itemCount }) => open === true && itemCount === index + 1)
  const revealed = useStore(marks, (state) => (state.revealed?.item === index ? state.revealed : undefined))
  const element = useRef<HTMLDivElement>(null)
  const routine = useStore(feed.store, ({ routines }) => routines.get(index))
  const unfolded = useStore(marks, ({ opened }) => !routine || opened.includes(lineKey(index)))
  const found = item && unfolded ? revealed?.found : undefined
  const unshown = useMark(element, found)

  if (!item) return <div data-loading style={{ height: rowGuess(viewport.store.getState().itemCount) }} />
  return (
    <div ref={element} className={styles.row} data-item={index} aria-current={revealed && 'location'}>
      {routine && <RoutineLine routine={routine} open={unfolded} />}
      <SoughtField value={found?.field}>{unfolded && <Guard>{draw(item, streaming)}</Guard>}</SoughtField>
      {found && unshown && (
        <p data-excerpt className={styles.excerpt}>
          <Marked snippet={found.snippet} />
        </p>
      )}
    </div>
  )
})
