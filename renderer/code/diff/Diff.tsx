import { type CSSProperties, type ReactNode, useCallback, useMemo } from 'react'
import { DiffStat } from '../../ui/index.ts'
import { Pieces } from '../pieces/Pieces.tsx'
import { useGradually } from '../pieces/use-gradually.ts'
import { lineHeight } from '../pieces/use-line-pieces.ts'
import { Surface } from '../Surface.tsx'
import styles from './Diff.module.css'
import { DiffPiece, type LineActions, LineActionsContext } from './DiffPiece.tsx'
import type { Texts } from './make-patch.ts'
import { type DiffLine, type DiffRow, type Layout, readPatch } from './read-patch.ts'
import { useComparison } from './use-patch.ts'

export type { DiffPlace } from './DiffPiece.tsx'

/** Give either both texts or a unified `patch`. */
interface DiffProps extends Partial<Texts>, LineActions {
  readonly patch?: string
  /** Chooses the language. */
  readonly path?: string
  readonly layout?: Layout
  readonly maxHeight?: number
  /** The kinds of line that Find counts matches in. Far from the screen a diff is plain text, of these lines only. */
  readonly searched?: readonly DiffLine['kind'][]
}

const guessHeight = (rows: readonly DiffRow[]): number =>
  Math.max(rows.length, (rows[0]?.[0]?.text.length ?? 0) / 100) * lineHeight

function plainText(rows: readonly DiffRow[], kinds: DiffProps['searched']): string {
  return rows
    .filter(([line]) => !kinds || (line && kinds.includes(line.kind)))
    .map(([left, right]) => (left && right && left !== right ? `${left.text} ${right.text}` : (left ?? right)?.text))
    .join('\n')
}

export function Diff(props: DiffProps): ReactNode {
  const { path = '', layout = 'unified', maxHeight, searched } = props
  const { onComment, renderAfterLine, onRevert, renderHidden, margin } = props
  const comparison = useComparison(props)
  const patch = props.patch ?? comparison?.patch
  const pieces = useGradually(useCallback(() => readPatch(patch ?? '', layout), [patch, layout]))
  const actions = useMemo(
    () => ({ onComment, renderAfterLine, onRevert, renderHidden, margin }),
    [onComment, renderAfterLine, onRevert, renderHidden, margin],
  )
  const draw = useCallback(
    (rows: readonly DiffRow[], near: boolean) =>
      near ? <DiffPiece rows={rows} path={path} /> : plainText(rows, searched),
    [path, searched],
  )
  const numbers = pieces
    .slice(-2)
    .flat(2)
    .map((line) => Math.max(line?.old ?? 0, line?.new ?? 0))
  const digits = { '--digits': String(Math.max(10, ...numbers)).length } as CSSProperties

  return (
    <Surface label={path ? `Changes to ${path}` : 'Changes'} maxHeight={maxHeight}>
      <div className={styles.diff} style={digits}>
        {pieces.length === 0 && (
          <p className={styles.empty}>{patch === undefined ? 'Comparing…' : 'No lines changed'}</p>
        )}
        <LineActionsContext value={actions}>
          <Pieces pieces={pieces} draw={draw} guessHeight={guessHeight} />
        </LineActionsContext>
      </div>
    </Surface>
  )
}

/** How many lines a change adds and removes. */
export function ChangeStat(texts: Texts): ReactNode {
  const comparison = useComparison(texts)
  return comparison && <DiffStat added={comparison.added} removed={comparison.removed} />
}
