import { Marked, type Token } from 'marked'
import remend from 'remend'
import { markdownOptions } from '../../common/markdown.ts'

const marked = new Marked(markdownOptions)

/** A last line that is only the start of a marker, a rule or a fence could still become several things. */
const undecidedLine = /^([-*+_=#>|`~ ]*|\d{1,9}[.)]? ?|(```|~~~).*|[-*+] \[[ x]?\]? ?)$/
/** A table's head reads as a paragraph until the line below it is whole. */
const undecidedTable = /(^|\n)(?<!\|.*\n) *\|.*(\n[-|: ]*)?$/
/** Marks that have opened nothing yet. */
const bareMarks = /(?<=\s)[*_~`[!]{1,3}$/

/** The text of a link whose address may come next. */
const bareLabel = /(?<=^|\s)!?(\[[^[\]]+)\]$/

const mending = {
  linkMode: 'text-only',
  katex: false,
  htmlTags: false,
  comparisonOperators: false,
  singleTilde: false,
} as const

/** What a block that is still arriving will most likely become, so that it does not flicker through other shapes. */
export function anticipate(source: string): string {
  const lastLine = source.lastIndexOf('\n') + 1
  // A number by itself is more likely an answer than the start of a list.
  const decided =
    undecidedLine.test(source.slice(lastLine).trimStart()) && !/^\d+$/.test(source) ? source.slice(0, lastLine) : source
  return remend(decided.replace(undecidedTable, '').replace(bareMarks, '').replace(bareLabel, '$1'), mending)
}

/** Quotes and lists nested deeper than a page can lay out. */
const tooDeep = /^([ \t]*(>|[-*+] |\d+[.)] )){24}/m

export function parse(source: string): Token[] {
  const asText = [{ type: 'paragraph', raw: source, tokens: [{ type: 'text', raw: source, text: source }] }]
  try {
    return tooDeep.test(source) ? asText : marked.lexer(source)
  } catch {
    // Thousands of nested marks overflow the parser's stack.
    return asText
  }
}
