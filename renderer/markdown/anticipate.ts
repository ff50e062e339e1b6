import remend from 'remend'

/** A last line that is only the start of a marker, a rule or a fence could still become several things. */
const undecidedLine = /^([-*+_=#>|`~ ]*|\d{1,9}[.)]? ?|(```|~~~).*|[-*+] \[[ x]?\]? ?)$/
/** A table's head reads as a paragraph until the line below it is whole. */
const undecidedTable = /(^|\n)(?<!\|.*\n) *\|.*(\n[-|: ]*)?$/
/** Marks that have opened nothing yet. */
const bareMarks = /(?<=\s)[*_~`[!]{1,3}$/

/** The text of a link whose address may come next. */
const bareLabel = /(?<=^|\s)!?(\[[^[\]]+)\]$/

/** A formula on lines of its own that has not been closed yet. */
const openFormula = /(?:^|\n) {0,3}(?:\$\$|\\\[) *(?:\n[^]*)?$/

function withoutOpenFormula(source: string): string {
  const closed = /(?:\$\$[^]+?\$\$|\\\[[^]+?\\\])/g
  const last = [...source.matchAll(closed)].at(-1)
  const end = last ? last.index + last[0].length : 0
  return source.slice(0, end) + source.slice(end).replace(openFormula, '')
}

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
export function anticipate(arrived: string): string {
  const source = withoutOpenFormula(arrived)
  const lastLine = source.lastIndexOf('\n') + 1
  // A number by itself is more likely an answer than the start of a list.
  const decided =
    undecidedLine.test(source.slice(lastLine).trimStart()) && !/^\d+$/.test(source) ? source.slice(0, lastLine) : source
  return mend(decided.replace(undecidedTable, '').replace(bareMarks, '').replace(bareLabel, '$1'))
}
