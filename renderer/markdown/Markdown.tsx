import { memo, type ReactNode, useCallback, useState } from 'react'
import { KeepSelection, Pieces, pieceLength } from '../code/index.ts'
import { cx } from '../ui/index.ts'
import { type Block, BlockSplitter } from '../../common/markdown/block-splitter.ts'
import { parse } from '../../common/markdown/parse.ts'
import { anticipate } from './anticipate.ts'
import { Fenced } from './Fenced.tsx'
import { drawTokens } from './draw-tokens.tsx'
import styles from './Markdown.module.css'

/** Neighbouring blocks, about a screen of them. */
type Section = readonly Block[]

const sectionLength = 2500

const lengthOf = (section: Section): number => section.reduce((sum, { source }) => sum + source.length, 0)
const guessHeight = (section: Section): number => lengthOf(section) * 0.4

/** Keeps the sections that have not changed, so that they are not drawn again. */
class Sections {
  readonly #splitter = new BlockSplitter()
  #sections: Section[] = []

  of(text: string, streaming: boolean): { sections: readonly Section[]; definitions: string } {
    const { blocks, definitions } = this.#splitter.split(text, streaming)
    const sections: Section[] = []
    let [start, length] = [0, 0]
    for (const [at, { source }] of blocks.entries()) {
      length += source.length
      if (length < sectionLength && at < blocks.length - 1) continue
      const [earlier = [], section] = [this.#sections[sections.length], blocks.slice(start, at + 1)]
      sections.push(earlier.length === section.length && earlier.at(-1) === section.at(-1) ? earlier : section)
      start = at + 1
      length = 0
    }
    this.#sections = sections
    return { sections, definitions }
  }
}

const BlockView = memo(({ source, language, growing, definitions }: Block & { readonly definitions: string }) => {
  if (language !== undefined) return <Fenced code={source} language={language} growing={growing} />
  return drawTokens(parse(growing ? anticipate(source) : source, definitions))
})

function drawSection(section: Section, near: boolean, definitions: string): ReactNode {
  // A long fence is never one text node: it has pieces of its own.
  if (!near && lengthOf(section) < 3 * pieceLength) {
    return <span className={styles.far}>{section.map(({ source }) => source).join('\n')}</span>
  }
  return (
    <KeepSelection className={styles.section}>
      {section.map((block, at) => (
        <BlockView key={at} {...block} definitions={definitions && block.source.includes('[') ? definitions : ''} />
      ))}
    </KeepSelection>
  )
}

interface MarkdownProps {
  readonly text: string
  /** More text is on its way, so unfinished syntax is shown as what it will become. */
  readonly streaming?: boolean
  /** Also draws what is far from the screen. */
  readonly whole?: boolean
  /** Names the text for Find. */
  readonly field?: string
  readonly className?: string
}

/** Untrusted Markdown. It draws no raw HTML, loads nothing, and links only to the web, to mail and to files. */
export const Markdown = memo(({ text, streaming = false, whole = false, field, className }: MarkdownProps) => {
  const [cache] = useState(() => new Sections())
  const { sections, definitions } = cache.of(text, streaming)
  const draw = useCallback(
    (section: Section, near: boolean) => drawSection(section, near || whole, definitions),
    [definitions, whole],
  )
  return (
    <div className={cx(styles.markdown, className)} data-field={field}>
      <Pieces pieces={sections} draw={draw} guessHeight={guessHeight} fillsIn />
    </div>
  )
})
