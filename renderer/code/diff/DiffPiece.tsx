import { MessageSquarePlus, Undo2 } from 'lucide-react'
import { createContext, Fragment, type KeyboardEvent, type ReactNode, use, useMemo } from 'react'
import type { LineChange } from '../../../common/line-change.ts'
import { colored } from '../highlight/colored.tsx'
import type { Runs } from '../highlight/palette.ts'
import { useColorsOf } from '../highlight/use-colors.ts'
import { changedSpans } from './changed-words.ts'
import styles from './Diff.module.css'
import type { DiffLine, DiffRow, LineRange } from './read-patch.ts'

/** A line of a diff. One that did not change counts as the new side's. */
export interface DiffPlace {
  readonly side: 'old' | 'new'
  readonly line: number
  readonly text: string
}

export interface LineActions {
  readonly onComment?: (place: DiffPlace) => void
  readonly renderAfterLine?: (place: DiffPlace) => ReactNode
  /** What stands after a line's number. It gets the number on the new side, which a removed line lacks. */
  readonly margin?: (line?: number) => ReactNode
  readonly onRevert?: (change: LineChange) => void
  /** Takes the place of a hunk's header. */
  readonly renderHidden?: (lines: LineRange) => ReactNode
}

export const LineActionsContext = createContext<LineActions>({})

function placeOf(line: DiffLine | undefined): DiffPlace | undefined {
  const number = line?.new ?? line?.old
  if (!line || number === undefined) return undefined
  return { side: line.kind === 'removed' ? 'old' : 'new', line: number, text: line.text }
}

/** Tab stops at a few of the comment buttons, and the arrow keys reach the rest. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
  if (!step) return
  event.preventDefault()
  const diff = event.currentTarget.closest(`.${styles.diff}`)
  const buttons = [...(diff?.querySelectorAll<HTMLElement>(`.${styles.comment}`) ?? [])]
  buttons[buttons.indexOf(event.currentTarget) + step]?.focus()
}

interface CellProps {
  readonly line?: DiffLine
  readonly runs?: Runs
  /** Set in the split layout. */
  readonly side?: 'old' | 'new'
  readonly tabStop: boolean
}

const tags = { added: 'ins', removed: 'del', context: 'span', note: 'span' } as const

function withChangesMarked({ text, counterpart }: DiffLine, runs?: Runs): ReactNode[] {
  const edges = [0, ...(counterpart === undefined ? [] : changedSpans(text, counterpart).flat())]
  return edges.map((start, at) => {
    const words = colored(text, runs, start, edges[at + 1])
    return at % 2 === 0 ? (
      <Fragment key={at}>{words}</Fragment>
    ) : (
      <span key={at} className={styles.changed} data-changed>
        {words}
      </span>
    )
  })
}

function RevertButton({ change }: { readonly change?: LineChange }): ReactNode {
  const { onRevert } = use(LineActionsContext)
  if (!change || !onRevert) return null
  return (
    <div className={styles.revertPlace}>
      <button
        type="button"
        className={styles.revert}
        aria-label={`Revert the change at line ${change.newStart}`}
        data-tooltip="Revert this change"
        onClick={() => onRevert(change)}
      >
        <Undo2 size={12} />
      </button>
    </div>
  )
}

function Cell({ line, runs, side, tabStop }: CellProps): ReactNode {
  const { onComment, renderHidden, margin } = use(LineActionsContext)
  if (!line) return <div className={styles.gap} />
  const { kind, text, hidden } = line
  if (hidden && renderHidden) return renderHidden(hidden)
  const place = side === 'old' && kind === 'context' ? undefined : placeOf(line)
  const Text = tags[kind]
  return (
    <div className={styles.line} data-kind={kind}>
      {side !== 'new' && <span className={styles.number} data-number={line.old} />}
      {side !== 'old' && <span className={styles.number} data-number={line.new} />}
      {side !== 'old' && margin?.(line.new)}
      {onComment && place && (
        <button
          type="button"
          className={styles.comment}
          aria-label={`Comment on ${place.side === 'old' ? 'removed ' : ''}line ${place.line}`}
          tabIndex={tabStop ? 0 : -1}
          onClick={() => onComment(place)}
          onKeyDown={moveFocus}
        >
          <MessageSquarePlus size={12} />
        </button>
      )}
      <Text className={styles.text}>
        {withChangesMarked(line, runs)}
        {text === '' && '\n'}
      </Text>
    </div>
  )
}

/** Each side is coloured as a text of its own, so that a removed line cannot upset the lines that replace it. */
function useSideColors(
  path: string,
  lines: readonly DiffLine[],
  own: DiffLine['kind'],
): [DiffLine, Runs | undefined][] {
  const side = useMemo(() => lines.filter(({ kind }) => kind === own || kind === 'context'), [lines, own])
  const colors = useColorsOf(path, side.map(({ text }) => `${text}\n`).join(''))
  return side.map((line, at) => [line, colors?.[at]])
}

const linesIn = (rows: readonly DiffRow[]): DiffLine[] => [...new Set(rows.flat())].filter((line) => !!line)

export function DiffPiece({ rows, path }: { readonly rows: readonly DiffRow[]; readonly path: string }): ReactNode {
  const { renderAfterLine } = use(LineActionsContext)
  const lines = useMemo(() => linesIn(rows), [rows])
  const runs = new Map([...useSideColors(path, lines, 'removed'), ...useSideColors(path, lines, 'added')])
  const tabStop = lines.find(({ kind }) => kind === 'added' || kind === 'removed')
  const cell = (line: DiffLine | undefined, side?: 'old' | 'new'): ReactNode => (
    <Cell line={line} runs={line && runs.get(line)} side={side} tabStop={line === tabStop} />
  )
  const after = (line: DiffLine): ReactNode => {
    const place = placeOf(line)
    const content = place && renderAfterLine?.(place)
    return (
      content && (
        <div key={line.kind} className={styles.after}>
          {content}
        </div>
      )
    )
  }
  return rows.map((row, at) => (
    <Fragment key={at}>
      <RevertButton change={row[0]?.change ?? row[1]?.change} />
      {row.length === 1 ? (
        cell(row[0])
      ) : (
        <div className={styles.pair}>
          {cell(row[0], 'old')}
          {cell(row[1], 'new')}
        </div>
      )}
      {renderAfterLine && linesIn([row]).map(after)}
    </Fragment>
  ))
}
