import {
  ArrowRightLeft,
  FileText,
  FolderInput,
  Globe,
  Lightbulb,
  type LucideIcon,
  Pencil,
  Search,
  SquareTerminal,
  Trash2,
  Wrench,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { useStore } from 'zustand'
import { OUTSIDE_TOOL, WEFT_SERVER } from '../../../common/approvals.ts'
import { lastLineOf } from '../../../common/terminal-text.ts'
import type { ItemOf, ToolBody, ToolKind } from '../../../common/transcript/index.ts'
import { shownPath } from '../../app/index.ts'
import { ChangeStat } from '../../code/index.ts'
import { Badge, baseName, formatDuration, Spinner, type Tone } from '../../ui/index.ts'
import { useReader } from '../context.ts'
import { Fold, LastLine } from './Fold.tsx'
import { useFolder } from './PathLink.tsx'
import { ToolDetails } from './ToolDetails.tsx'

const kinds: Record<ToolKind, { icon: LucideIcon; verb?: string }> = {
  read: { icon: FileText, verb: 'Read' },
  edit: { icon: Pencil, verb: 'Edit' },
  delete: { icon: Trash2, verb: 'Delete' },
  move: { icon: FolderInput, verb: 'Move' },
  search: { icon: Search },
  execute: { icon: SquareTerminal },
  think: { icon: Lightbulb },
  fetch: { icon: Globe, verb: 'Fetch' },
  switch_mode: { icon: ArrowRightLeft },
  other: { icon: Wrench },
}

/** More than a line can show. */
const labelLength = 300

/** The command itself, where there is one: a title is only the agent's word for what it does. */
function labelOf({ name, title, detail }: ToolBody, folder: string | undefined): ReactNode {
  if (detail.command) return <code>{detail.command.slice(0, labelLength)}</code>
  const paths = [...new Set([...(detail.diffs ?? []), ...(detail.locations ?? [])].map(({ path }) => path))]
  const subject = paths[0] === undefined ? detail.url : shownPath(paths[0], folder)
  const { verb } = kinds[detail.kind]
  const others = paths.length > 1 ? ` and ${paths.length - 1} more` : ''
  const titleIsEnough = !verb || !subject || (title?.includes(' ') && title.includes(baseName(subject)) && !others)
  const label = titleIsEnough ? title || name : `${verb} ${subject}${others}`
  return (folder ? label.replaceAll(`${folder}/`, '') : label).slice(0, labelLength)
}

function outcomeOf({ status, approval, exitCode }: ToolBody): [Tone, string] | undefined {
  if (approval?.state === 'flagged') return ['danger', 'Ran against a rule']
  if (approval?.state === 'rejected') return ['danger', approval.by === 'policy' ? 'Denied by policy' : 'Rejected']
  if (approval?.state === 'waiting' && status === 'running') return ['warning', 'Needs approval']
  if (status === 'cancelled') return ['neutral', 'Cancelled']
  if (exitCode) return ['danger', `Exit ${exitCode}`]
  return status === 'failed' ? ['danger', 'Failed'] : undefined
}

/** The agent has announced the call, and is still busy with one before it. */
function useWaitsItsTurn({ index, queued, status, output }: ItemOf<'tool'>): boolean {
  return useStore(useReader().feed.store, ({ items }) => {
    if (!queued || status !== 'running' || output) return false
    for (let at = index - 1, item; (item = items.get(at)) && item.type !== 'prompt'; at--) {
      if (item.type === 'tool' && item.status === 'running') return true
    }
    return false
  })
}

/** A command always says how long it ran, and another call when that was long. An imported one has no timing. */
function timeOf({ at, startedAt = at, lastAt, status, approval, detail }: ItemOf<'tool'>): string | false {
  const ran = status !== 'running' && approval?.state !== 'rejected' && approval?.state !== 'withdrawn'
  return ran && lastAt - startedAt >= (detail.command ? 1 : 2000) && formatDuration(lastAt - startedAt)
}

export function ToolCall({ item }: { readonly item: ItemOf<'tool'> }): ReactNode {
  const folder = useFolder()
  const waits = useWaitsItsTurn(item)
  const { icon: Icon } = kinds[item.detail.kind]
  const running = item.status === 'running'
  const outcome: [Tone, string] | undefined = outcomeOf(item) ?? (waits ? ['neutral', 'Queued'] : undefined)
  const [diff, ...moreDiffs] = item.detail.diffs ?? []
  const lastLine = item.detail.kind === 'execute' && item.approval?.state !== 'rejected' && lastLineOf(item.output)
  const aside = (
    <>
      {diff && moreDiffs.length === 0 && <ChangeStat {...diff} />}
      {item.detail.mcp?.server === WEFT_SERVER && item.detail.mcp.tool === OUTSIDE_TOOL && (
        <Badge>Outside the sandbox</Badge>
      )}
      {outcome && <Badge tone={outcome[0]}>{outcome[1]}</Badge>}
      {timeOf(item)}
    </>
  )
  const icon = running && !outcome ? <Spinner label="Running" size={12} /> : <Icon size={14} />
  return (
    <Fold
      index={item.index}
      live={running}
      icon={icon}
      label={labelOf(item, folder)}
      aside={aside}
      preview={lastLine && <LastLine line={lastLine} />}
    >
      <ToolDetails item={item} />
    </Fold>
  )
}
