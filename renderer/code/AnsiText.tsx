import Anser from 'anser'
import { type CSSProperties, Fragment, type ReactNode } from 'react'
import styles from './code.module.css'
import { withFileLinks } from './FileLink.tsx'
import { KeepSelection } from './pieces/KeepSelection.tsx'
import { Pieces } from './pieces/Pieces.tsx'
import { guessLinesHeight, useLinePieces } from './pieces/use-line-pieces.ts'
import { Surface } from './Surface.tsx'
import { settle, withoutEscapes } from '../../common/terminal-text.ts'

/** Terminal colours map to the theme's own, which are legible on both themes. */
const named: Record<string, string> = {
  red: 'var(--danger)',
  green: 'var(--success)',
  yellow: 'var(--warning)',
  blue: 'var(--code-callable)',
  magenta: 'var(--code-keyword)',
  cyan: 'var(--code-type)',
  black: 'var(--fg-faint)',
}

function colorOf({ fg, fg_truecolor }: Anser.AnserJsonEntry): string | undefined {
  const index = /^ansi-palette-(\d+)/.exec(fg)?.[1]
  const rgb = index ? Anser.ansiToJson(`\x1b[38;5;${index}m.`).at(-1)?.fg : fg === 'ansi-truecolor' && fg_truecolor
  // A program cannot know the background, so its exact colours are mixed with the text colour to stay legible.
  return rgb ? `color-mix(in srgb, rgb(${rgb}) 45%, var(--fg))` : named[fg?.split('-').at(-1) ?? '']
}

function styleOf(entry: Anser.AnserJsonEntry): CSSProperties {
  const has = (decoration: Anser.DecorationName): true | undefined =>
    entry.decorations.includes(decoration) || undefined
  return {
    color: entry.bg ? undefined : (colorOf(entry) ?? (has('dim') && 'var(--fg-faint)')),
    background: entry.bg
      ? `color-mix(in srgb, ${named[entry.bg.split('-').at(-1) ?? ''] ?? 'gray'} 22%, transparent)`
      : undefined,
    fontWeight: has('bold') && 600,
    fontStyle: has('italic') && 'italic',
    textDecoration: has('underline') ? 'underline' : has('strikethrough') && 'line-through',
  }
}

function draw(text: string, near: boolean): ReactNode {
  if (!near) return withoutEscapes(text)
  const entries = Anser.ansiToJson(settle(text), { use_classes: true, remove_empty: true })
  return (
    <KeepSelection>
      {entries.map((entry, at) =>
        entry.was_processed ? (
          <span key={at} style={styleOf(entry)}>
            {withFileLinks(entry.content, true)}
          </span>
        ) : (
          <Fragment key={at}>{withFileLinks(entry.content, true)}</Fragment>
        ),
      )}
    </KeepSelection>
  )
}

interface AnsiTextProps {
  readonly text: string
  readonly maxHeight?: number
  /** Whether it opens at its end. */
  readonly fromEnd?: boolean
}

/** The output of a command, in its colours. */
export function AnsiText({ text, maxHeight, fromEnd = true }: AnsiTextProps): ReactNode {
  const pieces = useLinePieces(text)
  return (
    <Surface label="Output" maxHeight={maxHeight} fromEnd={fromEnd} className={styles.padded}>
      <pre>
        <Pieces pieces={pieces} draw={draw} guessHeight={guessLinesHeight} />
      </pre>
    </Surface>
  )
}
