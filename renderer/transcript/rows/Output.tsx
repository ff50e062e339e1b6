import { ChevronDown, ChevronsDown, ChevronsUp, ChevronUp, Download } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import { useStore } from 'zustand'
import { occurrences } from '../../../common/search-text.ts'
import { OUTPUT_KEPT } from '../../../common/transcript/clip.ts'
import type { ItemOf } from '../../../common/transcript/index.ts'
import { AnsiText, withoutEscapes } from '../../code/index.ts'
import { call } from '../../connection/index.ts'
import { attempt, CopyButton, downloadText, formatBytes, IconButton } from '../../ui/index.ts'
import { useReader } from '../context.ts'
import styles from './rows.module.css'

interface Stretch {
  readonly start: number
  readonly text: string
}

const readLength = 1_000_000

/** A call's whole output, in stretches that overlap by `overlap` characters. */
async function* readOutput(sessionId: string, item: number, total: number, overlap = 0): AsyncGenerator<Stretch> {
  for (let start = 0; start < total; start += readLength - overlap) {
    yield {
      start,
      text: await call('journal.output', { sessionId, item, start, length: Math.min(readLength, total - start) }),
    }
  }
}

/** A call's output. The window holds the end of a long one, and reads any other stretch when it is asked for. */
export function Output({ item }: { readonly item: ItemOf<'tool'> }): ReactNode {
  const { sessionId, marks } = useReader()
  const { index, output, outputOmitted: omitted = 0 } = item
  const total = omitted + output.length
  const [earlier, setEarlier] = useState<Stretch>()
  const { start, text } = earlier ?? { start: omitted, text: output }

  async function show(from: number): Promise<void> {
    const start = Math.max(0, from)
    if (start >= omitted) setEarlier(undefined)
    else
      setEarlier({ start, text: await call('journal.output', { sessionId, item: index, start, length: OUTPUT_KEPT }) })
  }

  async function whole(): Promise<string> {
    if (omitted === 0) return withoutEscapes(output)
    let all = ''
    for await (const stretch of readOutput(sessionId, index, total)) all += stretch.text
    return withoutEscapes(all)
  }

  const seek = useEffectEvent(async (mark: string, signal: AbortSignal) => {
    if (omitted === 0 || occurrences(text, mark).length > 0) return
    for await (const stretch of readOutput(sessionId, index, total, mark.length)) {
      const [at] = occurrences(stretch.text, mark)
      if (signal.aborted) return
      if (at !== undefined) return show(stretch.start + at - OUTPUT_KEPT / 2)
    }
  })
  const mark = useStore(marks, ({ revealed }) => (revealed?.item === index ? revealed.mark : undefined))
  useEffect(() => {
    const seeking = new AbortController()
    if (mark) attempt(() => seek(mark, seeking.signal))
    return () => seeking.abort()
  }, [mark])

  const step = (label: string, icon: typeof ChevronUp, to: number, disabled: boolean): ReactNode => (
    <IconButton size="small" label={label} icon={icon} disabled={disabled} onClick={() => attempt(() => show(to))} />
  )
  return (
    <div className={styles.panel}>
      <div className={styles.panelBar}>
        <span className="truncate">
          Output
          {omitted > 0 &&
            ` · ${earlier ? `from ${formatBytes(start)}` : `the last ${formatBytes(output.length)}`} of ${formatBytes(total)}`}
        </span>
        <span className={styles.atEnd}>
          {omitted > 0 && (
            <>
              {step('Start of the output', ChevronsUp, 0, start === 0)}
              {step('Earlier output', ChevronUp, start - OUTPUT_KEPT, start === 0)}
              {step('Later output', ChevronDown, start + OUTPUT_KEPT, !earlier)}
              {step('End of the output', ChevronsDown, total, !earlier)}
              <IconButton
                size="small"
                label="Save the whole output"
                icon={Download}
                onClick={() => attempt(async () => downloadText('output.txt', await whole(), 'text/plain'))}
              />
            </>
          )}
          <CopyButton label="Copy output" text={whole} />
        </span>
      </div>
      <AnsiText
        key={earlier?.start}
        text={text}
        maxHeight={320}
        fromEnd={item.detail.kind === 'execute' && earlier?.start !== 0}
      />
    </div>
  )
}
