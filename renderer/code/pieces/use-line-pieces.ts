import { useMemo, useState } from 'react'
import { LineCutter, pieceLines } from './line-cutter.ts'

export const lineHeight = 19

export function useLinePieces(text: string): readonly string[] {
  const [cutter] = useState(() => new LineCutter())
  return useMemo(() => cutter.cut(text), [cutter, text])
}

export const guessLinesHeight = (piece: string): number => Math.max(pieceLines, piece.length / 100) * lineHeight
