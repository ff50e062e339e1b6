import { cutPoint, GrowingText, pieceLength } from '../growing-text.ts'
import { FOOTNOTE } from './dialect.ts'

/** A stretch of Markdown that can be parsed by itself, or the inside of a code fence. */
export interface Block {
  readonly source: string
  /** Set for a fence, even when it names no language. */
  readonly language?: string
  /** More may be added to it. */
  readonly growing?: boolean
}

interface Fence {
  readonly indent: number
  readonly marker: string
  readonly language: string
}

const listItem = /^([-*+]|\d{1,9}[.)])(\s|$)/
const mayBecomeListItem = /^([-*+]|\d{1,9}[.)]?)$/
const linkDefinition = /^ {0,3}\[[^\]^]+\]: +\S+( +["'(].*["')])?\s*$/
const formulaEdge = /\$\$|^ *\\\[|\\\] *$/g
const tableHead = /^.*\|.*\n[ |:]*-[-| :]*\n/

/** What other blocks need to know of a line: a link's definition, or that a footnote of some name exists. */
function definitionIn(line: string): string {
  const footnote = FOOTNOTE.exec(line)?.[1]
  return footnote ? `[^${footnote}]:\n\n` : linkDefinition.test(line) ? `${line}\n\n` : ''
}

function openingFence(line: string): Fence | undefined {
  const [, indent = '', marker, language = ''] = /^( *)(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)/.exec(line) ?? []
  return marker ? { indent: indent.length, marker, language } : undefined
}

function closes({ indent, marker }: Fence, line: string): boolean {
  const [, spaces = '', run = ''] = /^( *)(`+|~+)\s*$/.exec(line) ?? []
  return spaces.length <= (indent > 3 ? indent + 3 : 3) && run.startsWith(marker)
}

const dedent = ({ indent }: Fence, line: string): string =>
  indent ? line.replace(/^ +/, (spaces) => spaces.slice(indent)) : line

/**
 * Finds, without parsing, where a growing text falls into blocks. It reads each line once, and a finished block never
 * changes. Prose that runs past the length of a piece is cut where that does least harm.
 */
export class BlockSplitter {
  readonly #text = new GrowingText()
  #finished: Block[] = []
  /** Link definitions serve the whole text, so they are gathered for every block's use. */
  #definitions = ''
  /** The whole lines of the open block, and the line that has not ended yet. */
  #lines = ''
  #partial = ''
  #fence: Fence | undefined
  #inList = false
  #afterBlank = false
  #inFormula = false

  split(text: string, streaming: boolean): { blocks: readonly Block[]; definitions: string } {
    const { added, restarted } = this.#text.take(text)
    if (restarted) {
      this.#finish()
      this.#finished = []
      this.#definitions = this.#partial = ''
    }
    const lines = added.split('\n')
    const last = lines.pop() ?? ''
    for (const line of lines) {
      this.#extendLine(line)
      this.#addLine(this.#partial.replace(/\r$/, ''))
      this.#partial = ''
    }
    this.#extendLine(last)

    const open = this.#openBlock(streaming)
    const lastDefinition = streaming || this.#fence ? '' : definitionIn(this.#partial)
    return {
      blocks: open ? [...this.#finished, open] : [...this.#finished],
      definitions: this.#definitions + lastDefinition,
    }
  }

  #openBlock(growing: boolean): Block | undefined {
    const fence = this.#fence
    const partial = this.#partial
    if (!fence) return this.#lines || partial.trim() ? { source: this.#lines + partial, growing } : undefined
    const hidden = growing ? /^ *(`*|~*)\r?$/.test(partial) : !partial || closes(fence, partial)
    const source = hidden ? this.#lines.slice(0, -1) : this.#lines + dedent(fence, partial)
    return { source, language: fence.language, growing }
  }

  #extendLine(text: string): void {
    this.#partial += text
    if (this.#fence) return
    const line = this.#partial
    const continuesList = this.#inList && (listItem.test(line) || mayBecomeListItem.test(line))
    if (this.#afterBlank && /^\S/.test(line) && !continuesList && !this.#inFormula) this.#finish()
    while (this.#partial.length > pieceLength) {
      const cut = cutPoint(this.#partial)
      this.#lines += this.#partial.slice(0, cut)
      this.#partial = this.#partial.slice(cut)
      this.#finish()
    }
  }

  #addLine(line: string): void {
    if (this.#fence) {
      if (closes(this.#fence, line)) this.#finish()
      else this.#lines += `${dedent(this.#fence, line)}\n`
      return
    }
    const fence = openingFence(line)
    if (fence && fence.indent <= (this.#inList ? 0 : 3)) {
      this.#finish()
      this.#fence = fence
      return
    }
    if (this.#lines.length > pieceLength && /^\S/.test(line)) this.#cutBefore(line)
    this.#afterBlank = line.trim() === ''
    if (this.#afterBlank && !this.#lines) return
    this.#inList ||= listItem.test(line.trimStart())
    if (this.#definitions.length < pieceLength) this.#definitions += definitionIn(line)
    if ((line.match(formulaEdge)?.length ?? 0) % 2 === 1) this.#inFormula = !this.#inFormula
    this.#lines += `${line}\n`
    if (this.#lines.length > 2 * pieceLength) this.#cutIndented()
  }

  /** The rest of a long table gets its head again. */
  #cutBefore(line: string): void {
    const head = line.includes('|') ? tableHead.exec(this.#lines)?.[0] : undefined
    this.#finish()
    this.#lines = head && head.length < pieceLength / 2 ? head : ''
  }

  /** Long code inside a list goes on as a block of its own. */
  #cutIndented(): void {
    const lines = this.#lines.split('\n').slice(0, -1)
    let fence: Fence | undefined
    let start = lines.length
    for (const [at, line] of lines.entries()) {
      if (!fence) [fence, start] = [openingFence(line), at]
      else if (closes(fence, line)) fence = undefined
    }
    if (fence) this.#lines = lines.slice(0, start).join('\n')
    this.#finish()
    this.#fence = fence
    if (fence) for (const line of lines.slice(start + 1)) this.#addLine(line)
  }

  #finish(): void {
    if (this.#fence) this.#finished.push({ source: this.#lines.slice(0, -1), language: this.#fence.language })
    else if (this.#lines) this.#finished.push({ source: this.#lines })
    this.#lines = ''
    this.#fence = undefined
    this.#inList = this.#afterBlank = this.#inFormula = false
  }
}
