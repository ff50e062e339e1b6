import { Marked, type Token } from 'marked'
import { markdownOptions } from './dialect.ts'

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

/** Quotes and lists nested deeper than a page can lay out. */
const tooDeep = /^([ \t]*(>|[-*+] |\d+[.)] )){24}/m

/** `definitions` are those of the whole text, of which `source` is one block. */
export function parse(source: string, definitions = ''): Token[] {
  const asText = [{ type: 'paragraph', raw: source, tokens: [{ type: 'text', raw: source, text: source }] }]
  try {
    return tooDeep.test(source)
      ? asText
      : marked.lexer(definitions && source.includes('[') ? `${definitions}\n\n${source}` : source)
  } catch {
    // Thousands of nested marks overflow the parser's stack.
    return asText
  }
}
