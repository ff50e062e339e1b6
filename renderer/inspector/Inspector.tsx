import { ArrowDownLeft, ArrowUpRight, Cable, Power, SquareTerminal } from 'lucide-react'
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react'
import { VList, type VListHandle } from 'virtua'
import type { TrafficLine } from '../../common/agents.ts'
import { CopyButton, cx, EmptyState, plural, Segmented, TextField } from '../ui/index.ts'
import styles from './Inspector.module.css'
import { indented, summarise } from './summary.ts'
import { useTraffic } from './use-traffic.ts'

const CHANNELS = {
  sent: { icon: ArrowUpRight, label: 'To the agent' },
  received: { icon: ArrowDownLeft, label: 'From the agent' },
  stderr: { icon: SquareTerminal, label: 'Stderr' },
  status: { icon: Power, label: 'Process' },
}

const VIEWS = [
  { value: 'all', label: 'All' },
  { value: 'messages', label: 'Messages' },
  { value: 'stderr', label: 'Stderr' },
] as const
type View = (typeof VIEWS)[number]['value']

const isIn = (view: View, { channel }: TrafficLine): boolean =>
  view === 'all' || channel === 'status' || (channel === 'stderr') === (view === 'stderr')

const clock = (at: number): string => new Date(at).toTimeString().slice(0, 8)

const asText = (lines: readonly TrafficLine[]): string =>
  lines.map(({ at, channel, text }) => `${new Date(at).toISOString()} ${channel} ${text}`).join('\n')

function Line({ line, open, onToggle }: { line: TrafficLine; open: boolean; onToggle: () => void }): ReactNode {
  const summary = useMemo(() => summarise(line), [line])
  const { icon: Icon, label } = CHANNELS[line.channel]
  return (
    <div className={styles.line} data-channel={line.channel}>
      <button type="button" className={styles.head} aria-expanded={open} onClick={onToggle}>
        <Icon size={13} role="img" aria-label={label} />
        <span className={cx('truncate', styles.title, summary?.failed && styles.failed)}>
          {summary?.title ?? line.text.slice(0, 300)} <span className={styles.note}>{summary?.note}</span>
        </span>
        <span className={styles.note}>{clock(line.at)}</span>
      </button>
      {open && (
        <div className={styles.body}>
          <pre>{indented(line.text)}</pre>
          {line.cut > 0 && <p className={styles.note}>{plural(line.cut, 'more character')} not kept</p>}
          <CopyButton text={line.text} label="Copy this line" className={styles.copy} />
        </div>
      )}
    </div>
  )
}

function Lines({ lines }: { readonly lines: readonly TrafficLine[] }): ReactNode {
  const [opened, setOpened] = useState<number>()
  const list = useRef<VListHandle>(null)
  const atEnd = useRef(true)

  useEffect(() => {
    if (atEnd.current && opened === undefined) list.current?.scrollToIndex(lines.length - 1, { align: 'end' })
  }, [lines, opened])

  function onScroll(offset: number): void {
    if (list.current) atEnd.current = offset + list.current.viewportSize > list.current.scrollSize - 40
  }

  return (
    <VList ref={list} data={lines} className={styles.list} role="group" aria-label="Traffic" onScroll={onScroll}>
      {(line) => (
        <Line
          key={line.seq}
          line={line}
          open={opened === line.seq}
          onToggle={() => setOpened(opened === line.seq ? undefined : line.seq)}
        />
      )}
    </VList>
  )
}

/** The raw traffic and stderr of the process that serves a session. */
export default function Inspector({ sessionId }: { readonly sessionId: string }): ReactNode {
  const { lines, error } = useTraffic(sessionId)
  const [view, setView] = useState<View>('all')
  const [filter, setFilter] = useState('')
  const shown = useMemo(() => {
    const wanted = filter.trim().toLowerCase()
    return (lines ?? []).filter((line) => isIn(view, line) && (!wanted || line.text.toLowerCase().includes(wanted)))
  }, [lines, view, filter])

  if (error) return <EmptyState icon={Cable} title="Nothing to inspect" description={error.message} />
  if (!lines) return null
  if (lines.length === 0) {
    const description = 'Send a message, and all that passes between Weft and the agent appears here.'
    return <EmptyState icon={Cable} title="The agent has not run yet" description={description} />
  }
  return (
    <>
      <div className={styles.toolbar}>
        <Segmented label="Show" options={VIEWS} value={view} onChange={setView} />
        <TextField
          label="Filter"
          hideLabel
          placeholder="Filter"
          className={styles.filter}
          value={filter}
          onChange={setFilter}
        />
        <CopyButton text={() => asText(shown)} label="Copy these lines" />
      </div>
      {shown.length > 0 ? (
        <Lines lines={shown} />
      ) : (
        <EmptyState title="No line matches" description="Change the filter." />
      )}
      <p className={styles.footer}>The latest lines of every session on this process. Keys are hidden.</p>
    </>
  )
}
