import type { ReactNode } from 'react'
import { pieceLength } from '../../common/growing-text.ts'
import { Pieces } from './pieces/Pieces.tsx'
import { guessLinesHeight, useLinePieces } from './pieces/use-line-pieces.ts'

const draw = (text: string): string => text

function LongText({ text }: { readonly text: string }): ReactNode {
  return <Pieces pieces={useLinePieces(text)} draw={draw} guessHeight={guessLinesHeight} />
}

/** Text as it is, at any length. */
export function PlainText({ text }: { readonly text: string }): ReactNode {
  return text.length > pieceLength ? <LongText text={text} /> : text
}
