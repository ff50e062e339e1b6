import { CornerDownRight, History } from 'lucide-react'
import { type ReactNode, type Ref, useEffect, useRef, useState } from 'react'
import { useStore } from 'zustand'
import { type ItemOf, textOf } from '../../../common/transcript/index.ts'
import { PlainText } from '../../code/index.ts'
import { Markdown } from '../../markdown/index.ts'
import { CopyButton, formatDateTime } from '../../ui/index.ts'
import { useReader } from '../context.ts'
import { lineKey } from '../routines.ts'
import { Actions } from './Actions.tsx'
import { Attachments } from './Attachments.tsx'
import { Fold } from './Fold.tsx'
import styles from './rows.module.css'

/** A prompt that is longer than this scrolls in its box, and only its start is the turn's heading. */
const long = /^(?:[^\n]*\n){20}|^[^]{2000}/

function PromptText({
  text,
  speaker,
  ref,
}: {
  text: string
  speaker: string
  ref: Ref<HTMLHeadingElement>
}): ReactNode {
  const cut = long.test(text) ? text.indexOf('\n') + 1 : text.length
  const heading = cut > 2000 ? '' : text.slice(0, cut)
  const content = (
    <div data-field="text" className={styles.promptText}>
      <h2 ref={ref} tabIndex={-1} className={styles.promptHeading}>
        <span className="visually-hidden">{speaker}: </span>
        {heading}
      </h2>
      <PlainText text={text.slice(heading.length)} />
    </div>
  )
  return heading === text ? (
    content
  ) : (
    <div role="group" aria-label="Long prompt" tabIndex={0} className={styles.longPrompt}>
      {content}
    </div>
  )
}

export function Prompt({ item }: { readonly item: ItemOf<'prompt'> }): ReactNode {
  const { blocks, automatic, context } = item
  const text = textOf(blocks)
  // Formatting a date loads the locale's data, which opening a session need not wait for.
  const [time, setTime] = useState<string>()
  const { marks, viewport } = useReader()
  const heading = useRef<HTMLHeadingElement>(null)
  const revealed = useStore(marks, (state) => (state.revealed?.item === item.index ? state.revealed : undefined))
  useEffect(() => {
    if (revealed?.focus && viewport.sent) heading.current?.focus({ preventScroll: true })
  }, [revealed, viewport])
  return (
    <div className={styles.turn}>
      {context && (
        <Fold index={lineKey(item.index)} icon={<History size={14} />} label="Earlier conversation given to the agent">
          <Markdown text={context} className={styles.aside} />
        </Fold>
      )}
      <div
        className={automatic ? styles.followUp : styles.prompt}
        onPointerEnter={() => setTime(formatDateTime(item.at))}
      >
        {automatic && (
          <p className={styles.caption}>
            <CornerDownRight size={13} /> Automatic follow-up from Weft
          </p>
        )}
        <PromptText ref={heading} text={text} speaker={automatic ? 'Weft' : 'You'} />
        <Attachments blocks={blocks.filter(({ type }) => type !== 'text')} />
        <div className={styles.promptActions}>
          {time && <time>{time}</time>}
          <CopyButton label="Copy prompt" text={text} />
          <Actions item={item} />
        </div>
      </div>
    </div>
  )
}
