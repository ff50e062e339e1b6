import { memo, type ReactNode, useCallback, useLayoutEffect, useRef, useState } from 'react'
import { CopyButton } from '../ui/index.ts'
import styles from './code.module.css'
import { colored } from './highlight/colored.tsx'
import type { Highlighter } from './highlight/highlighter.ts'
import type { Runs } from './highlight/palette.ts'
import { useColors, useHighlighter } from './highlight/use-colors.ts'
import { KeepSelection } from './pieces/KeepSelection.tsx'
import { linesOf } from './pieces/line-cutter.ts'
import { Pieces } from './pieces/Pieces.tsx'
import { guessLinesHeight, useLinePieces } from './pieces/use-line-pieces.ts'
import { Surface } from './Surface.tsx'

const Line = memo(({ text, runs }: { readonly text: string; readonly runs?: Runs }) => <div>{colored(text, runs)}</div>)

function CodePiece(props: { highlighter: Highlighter; index: number; text: string }): ReactNode {
  const colors = useColors(props.highlighter, props.index, props.text)
  return (
    <KeepSelection>
      {linesOf(props.text).map((line, at) => (
        <Line key={at} text={line} runs={colors?.[at]} />
      ))}
    </KeepSelection>
  )
}

interface CodeBlockProps {
  readonly code: string
  /** A language's name, or the path of the file. */
  readonly language?: string
  readonly maxHeight?: number
  readonly streaming?: boolean
}

export function CodeBlock({ code, language = '', maxHeight, streaming }: CodeBlockProps): ReactNode {
  const pieces = useLinePieces(code)
  const highlighter = useHighlighter(language, pieces, streaming)
  const draw = useCallback(
    (text: string, near: boolean, index: number) =>
      near ? <CodePiece highlighter={highlighter} index={index} text={text} /> : text,
    [highlighter],
  )

  const latest = useRef(code)
  useLayoutEffect(() => void (latest.current = code))
  const [copy] = useState(() => <CopyButton label="Copy code" className={styles.copy} text={() => latest.current} />)

  return (
    <div className={styles.block}>
      {copy}
      <Surface label="Code" maxHeight={maxHeight} className={styles.padded}>
        <pre>
          <code>
            <Pieces pieces={pieces} draw={draw} guessHeight={guessLinesHeight} />
          </code>
        </pre>
      </Surface>
    </div>
  )
}
