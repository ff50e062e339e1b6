import { useLayoutEffect, useMemo, useSyncExternalStore } from 'react'
import { Highlighter } from './highlighter.ts'
import type { Runs } from './palette.ts'

export function useHighlighter(language: string, pieces: readonly string[], streaming = false): Highlighter {
  const highlighter = useMemo(() => new Highlighter(language), [language])
  useLayoutEffect(() => highlighter.update(pieces, streaming), [highlighter, pieces, streaming])
  useLayoutEffect(() => () => highlighter.release(), [highlighter])
  return highlighter
}

/** The colours of a piece's lines, as far as they are known. */
export function useColors(highlighter: Highlighter, piece: number, text: string): readonly Runs[] | undefined {
  useLayoutEffect(() => highlighter.want(piece), [highlighter, piece])
  const colors = useSyncExternalStore(highlighter.subscribe, () => highlighter.colorsOf(piece))
  return colors && text.startsWith(colors.text) ? colors.lines : undefined
}

/** The colours of a short text that stands by itself. */
export function useColorsOf(language: string, text: string): readonly Runs[] | undefined {
  const pieces = useMemo(() => [text], [text])
  return useColors(useHighlighter(language, pieces), 0, text)
}
