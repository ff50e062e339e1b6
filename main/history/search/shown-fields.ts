import { occurrences, searchable, type Sought, type Span, spansIn, termsOf } from '../../../common/search-text.ts'
import { withoutEscapes } from '../../../common/terminal-text.ts'
import { OUTPUT_KEPT } from '../../../common/transcript/clip.ts'
import type { ItemBody } from '../../../common/transcript/index.ts'
import { type Field, fieldsOf, patchLines, withAndWithoutMarks } from './item-text.ts'
import { shownText } from './shown-text.ts'

/** A field with the text that the window shows of it, so that both count the same matches. */
export type ShownField = Omit<Field, 'format'>

/** Long output is shown a stretch at a time. A stretch ends with a line, or else where that splits no match. */
function* stretchesOf(output: string, query: string): Generator<ShownField> {
  const reach = Math.min(query.length, OUTPUT_KEPT / 4)
  for (let start = 0, end = 0; start < output.length; start = end) {
    end = start + OUTPUT_KEPT
    if (end < output.length) {
      const lineEnd = output.slice(start, end).lastIndexOf('\n') + 1
      const cutMatch = (): number => occurrences(output.slice(end - reach, end + reach), query)[0] ?? reach
      end = lineEnd > 0 ? start + lineEnd : end - reach + Math.min(reach, cutMatch())
    }
    yield { key: `output:${start}`, text: withoutEscapes(output.slice(start, end)) }
  }
}

const lettersOf = (text: string): string => searchable(text).replace(/[^\p{L}\p{N}]+/gu, '')

/** Parsing is the dear part of a search, so Markdown that lacks the letters of every term is passed over. */
function mayHold(markdown: string, sought: Sought): boolean {
  const letters = lettersOf(withAndWithoutMarks(markdown))
  return (sought.asWords ? termsOf(sought.text) : [sought.text]).some((term) =>
    lettersOf(term) ? letters.includes(lettersOf(term)) : spansIn(markdown, { text: term }).length > 0,
  )
}

/** Those of an item's fields that may have what is sought. */
export function* shownFields(item: ItemBody, sought: Sought): Generator<ShownField> {
  for (const { format, ...field } of fieldsOf(item)) {
    if (format === 'terminal') yield* stretchesOf(field.text, sought.text)
    else if (format === 'patch') yield { ...field, text: patchLines(field.text) }
    else if (format === undefined) yield field
    else if (mayHold(field.text, sought)) {
      const { text, sources } = shownText(field.text)
      yield { ...field, text }
      if (sources) yield { key: `${field.key}-sources`, text: sources }
    }
  }
}

/** The matches in a field, each with its place among them. Those that count in another field are left out. */
export function matchesOf({ text, shares }: ShownField, sought: Sought): { span: Span; nth: number }[] {
  const matches = spansIn(text, sought).map((span, nth) => ({ span, nth }))
  if (shares === undefined || matches.length === 0) return matches
  const shared = new Set(shares.split('\n'))
  const lineAt = (at: number): string =>
    text.slice(text.lastIndexOf('\n', at) + 1, text.includes('\n', at) ? text.indexOf('\n', at) : undefined)
  return matches.filter(({ span }) => !shared.has(lineAt(span[0])))
}
