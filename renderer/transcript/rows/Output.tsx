import { ChevronDown, ChevronsDown, ChevronsUp, ChevronUp, Download } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { OUTPUT_KEPT } from '../../../common/transcript/clip.ts'
import type { ItemOf } from '../../../common/transcript/index.ts'
import { AnsiText, withoutEscapes } from '../../code/index.ts'
import { call } from '../../connection/index.ts'
import { attempt, CopyButton, downloadText, formatBytes, IconButton } from '../../ui/index.ts'
import { useReader } from '../context.ts'
import { useSoughtNumber } from './fields.tsx'
import styles from './rows.module.css'

interface Stretch {
  readonly start: number
  readonly text: string
}

const readLength = 1_000_000

async function readStretch(sessionId: string, item: number, start: number, length = OUTPUT_KEPT): Promise<Stretch> {
  return { start, text: await call('journal.output', { sessionId, item, start, length }) }
}

/** A call's output. The window holds the end of a long one, and reads any other stretch when it is asked for. */
export function Output({ item }: { readonly item: ItemOf<'tool'> }): ReactNode {
  const { sessionId } = useReader()
  const { index, output, outputOmitted: omitted = 0 } = item
  const total = omitted + output.length
  const [earlier, setEarlier] = useState<Stretch>()
  const { start, text } = earlier ?? { start: omitted, text: output }

  async function show(from: number): Promise<void> {
    setEarlier(from >= omitted ? undefined : await readStretch(sessionId, index, Math.max(0, from)))
  }

  async function whole(): Promise<string> {
    if (omitted === 0) return withoutEscapes(output)
    let all = ''
    for (let from = 0; from < total; from += readLength)
      all += (await readStretch(sessionId, index, from, readLength)).text
    return withoutEscapes(all)
  }

  // A match is counted from the start of its stretch, so exactly that stretch has to be shown.
  const sought = useSoughtNumber('output')
  useEffect(() => {
    if (sought === undefined || omitted === 0) return undefined
    let wanted = true
    attempt(async () => {
      const stretch = await readStretch(sessionId, index, sought)
      if (wanted) setEarlier(stretch)
    })
    return () => {
      wanted = false
    }
  }, [sessionId, index, sought, omitted])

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
      {/* Until the sought stretch is here, the field has nothing to read. */}
      <div data-field={`output:${sought ?? start}`}>
        <div data-unread={(sought !== undefined && sought !== start) || undefined}>
          <AnsiText
            key={earlier?.start}
            text={text}
            maxHeight={320}
            fromEnd={item.detail.kind === 'execute' && earlier?.start !== 0}
          />
        </div>
      </div>
    </div>
  )
}
