import { type ReactNode, useCallback, useMemo } from 'react'
import { colored } from './highlight/colored.tsx'
import type { Highlighter } from './highlight/highlighter.ts'
import { useColors, useHighlighter } from './highlight/use-colors.ts'
import styles from './NumberedCode.module.css'
import { KeepSelection } from './pieces/KeepSelection.tsx'
import { linesOf, pieceLines } from './pieces/line-cutter.ts'
import { Pieces } from './pieces/Pieces.tsx'
import { guessLinesHeight } from './pieces/use-line-pieces.ts'
import { Surface } from './Surface.tsx'

/** A minified file can be one line of megabytes, which no reader wants laid out. */
const longestLine = 5000

interface NumberedCodeProps {
  readonly code: string
  /** A language's name, or the path of the file. */
  readonly language: string
  /** This line, counted from 1, is marked and scrolled to. A new object scrolls to it again. */
  readonly target?: { readonly line?: number }
  /** What stands before a line's number. Keep its identity stable. */
  readonly margin?: (line: number) => ReactNode
}

interface PieceProps extends Pick<NumberedCodeProps, 'target' | 'margin'> {
  readonly highlighter: Highlighter
  readonly index: number
  readonly text: string
}

function Piece({ highlighter, index, text, target, margin }: PieceProps): ReactNode {
  const colors = useColors(highlighter, index, text)
  const reveal = useCallback((row: HTMLElement | null) => target && row?.scrollIntoView({ block: 'center' }), [target])
  return (
    <KeepSelection>
      {linesOf(text).map((content, at) => {
        const line = index * pieceLines + at + 1
        const isTarget = line === target?.line
        return (
          <div
            key={at}
            ref={isTarget ? reveal : undefined}
            className={styles.line}
            aria-current={isTarget || undefined}
          >
            {margin?.(line)}
            <span className={styles.number} data-line={line} />
            <span className={styles.text}>{colored(content, colors?.[at])}</span>
          </div>
        )
      })}
    </KeepSelection>
  )
}

function piecesOf(code: string): string[] {
  const lines = linesOf(code.replaceAll('\r\n', '\n')).map((line) =>
    line.length > longestLine ? `${line.slice(0, longestLine)} … ${line.length - longestLine} more characters\n` : line,
  )
  return Array.from({ length: Math.ceil(lines.length / pieceLines) }, (_, piece) =>
    lines.slice(piece * pieceLines, (piece + 1) * pieceLines).join(''),
  )
}

/** A whole file, coloured and with line numbers. */
export function NumberedCode({ code, language, target, margin }: NumberedCodeProps): ReactNode {
  const pieces = useMemo(() => piecesOf(code), [code])
  const highlighter = useHighlighter(language, pieces)
  const draw = useCallback(
    (text: string, near: boolean, index: number) =>
      near || index === Math.floor(((target?.line ?? 0) - 1) / pieceLines) ? (
        <Piece highlighter={highlighter} index={index} text={text} target={target} margin={margin} />
      ) : (
        text
      ),
    [highlighter, target, margin],
  )
  return (
    <Surface label="Code" className={styles.file}>
      <Pieces pieces={pieces} draw={draw} guessHeight={guessLinesHeight} />
    </Surface>
  )
}
