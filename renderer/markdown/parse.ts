import { Marked, type Token } from 'marked'
import remend from 'remend'
import { markdownOptions } from '../../common/markdown.ts'

const mostOpenMarks = 100
const opensOrCloses = /(?<![\p{L}\p{N}*_~])[*_~]+(?=[^\s*_~])|(?<=[^\s*_~])([*_~]+)(?![\p{L}\p{N}*_~])/gu
let judged = { paragraph: '', tangled: false }

/** The parser reads on from each open mark to find its end, which takes too long when hundreds are open at once. */
function isTangled(paragraph: string): boolean {
  if (paragraph.length < 4 * mostOpenMarks) return false
  if (paragraph === judged.paragraph) return judged.tangled
  let [open, tangled] = [0, false]
  for (const [marks, closing] of paragraph.matchAll(opensOrCloses)) {
    open = closing ? Math.max(0, open - marks.length) : open + marks.length
    tangled ||= open > mostOpenMarks
  }
  judged = { paragraph, tangled }
  return tangled
}

/** To the parser, undefined is no match and false is its own rule. */
const unlessTangled = (_rest: string, paragraph: string): false | undefined =>
  isTangled(paragraph) ? undefined : false

const marked = new Marked(markdownOptions, { tokenizer: { emStrong: unlessTangled, del: unlessTangled } })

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

const mostMended = 200

/** Closes what is open. The cost is the square of the number of marks, so among many only the last line is looked at. */
function mend(source: string): string {
  const marks = source.match(/[*_~`[]/g)?.length ?? 0
  if (marks <= mostMended) return remend(source, mending)
  const lastLine = source.lastIndexOf('\n') + 1
  return lastLine === 0 || source.includes('```') ? source : source.slice(0, lastLine) + mend(source.slice(lastLine))
}

/** What a block that is still arriving will most likely become, so that it does not flicker through other shapes. */
export function anticipate(source: string): string {
  const lastLine = source.lastIndexOf('\n') + 1
  // A number by itself is more likely an answer than the start of a list.
  const decided =
    undecidedLine.test(source.slice(lastLine).trimStart()) && !/^\d+$/.test(source) ? source.slice(0, lastLine) : source
  return mend(decided.replace(undecidedTable, '').replace(bareMarks, '').replace(bareLabel, '$1'))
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
