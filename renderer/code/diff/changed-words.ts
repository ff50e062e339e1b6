import { diffArrays } from 'diff'

/** Ideographs are written without spaces, so each counts as a word. */
const wordsOf = (text: string): string[] =>
  text.match(/\p{Ideographic}|(?:(?!\p{Ideographic})[\p{L}\p{M}\p{N}_])+|\s+|./gsu) ?? []

/** Lines that need more edits than this have little in common, and comparing them would only cost time. */
const MOST_EDITS = 40

const visibleLength = (text: string): number => text.replaceAll(/\s/g, '').length

/** Where a line differs from its counterpart, as pairs of start and end. Empty when most of the line differs. */
export function changedSpans(text: string, counterpart: string): [number, number][] {
  const spans: [number, number][] = []
  let [at, kept] = [0, 0]
  const changes = diffArrays(wordsOf(counterpart), wordsOf(text), { maxEditLength: MOST_EDITS }) ?? []
  for (const { added, removed, value } of changes) {
    if (removed) continue
    const words = value.join('')
    const last = spans.at(-1)
    if (!added) kept += visibleLength(words)
    else if (last && !text.slice(last[1], at).trim()) last[1] = at + words.length
    else spans.push([at, at + words.length])
    at += words.length
  }
  return kept >= Math.min(visibleLength(text), visibleLength(counterpart)) / 3 ? spans : []
}

/** In a longer run of changed lines, they are paired in order. */
const MOST_COMPARISONS = 400

function areAlike(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  return [...a].filter((word) => b.has(word)).length > (a.size + b.size) / 4
}

/** Puts each removed line beside the added line that most likely replaces it. Both stay in their order. */
export function pairLines<Line extends { readonly text: string }>(
  removed: readonly Line[],
  added: readonly Line[],
): [Line | undefined, Line | undefined][] {
  const pairs: [Line | undefined, Line | undefined][] = []
  let [left, right] = [0, 0]
  function pairInOrder(leftEnd: number, rightEnd: number): void {
    while (left < leftEnd || right < rightEnd) {
      pairs.push([left < leftEnd ? removed[left++] : undefined, right < rightEnd ? added[right++] : undefined])
    }
  }
  const comparisons = removed.length * added.length
  if (removed.length !== added.length && comparisons > 0 && comparisons <= MOST_COMPARISONS) {
    const vocabulary = ({ text }: Line): Set<string> => new Set(wordsOf(text).filter((word) => word.trim()))
    const candidates = added.map(vocabulary)
    for (const [at, words] of removed.map(vocabulary).entries()) {
      const match = candidates.findIndex((others, index) => index >= right && areAlike(words, others))
      if (match < 0) continue
      pairInOrder(at, match)
      pairInOrder(at + 1, match + 1)
    }
  }
  pairInOrder(removed.length, added.length)
  return pairs
}
