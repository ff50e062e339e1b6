const fold = (text: string): string => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase()

interface Searchable {
  readonly title: string
  /** Also searched, but a match here counts for less. */
  readonly detail?: string
}

function scoreWord(word: string, title: string, detail: string): number {
  if (title.startsWith(word)) return 4
  if (title.includes(` ${word}`)) return 3
  if (title.includes(word)) return 2
  return detail.includes(word) ? 1 : -Infinity
}

/** The entries that hold every word of the query, the best first. Case and accents do not matter. */
export function rank<Entry extends Searchable>(entries: readonly Entry[], query: string): Entry[] {
  const words = fold(query).split(/\s+/).filter(Boolean)
  return entries
    .map((entry) => {
      const title = fold(entry.title)
      const detail = fold(entry.detail ?? '')
      const exact = title.replace('…', '') === words.join(' ')
      return { entry, score: words.reduce((sum, word) => sum + scoreWord(word, title, detail), Number(exact)) }
    })
    .filter(({ score }) => score >= 0)
    .sort((a, b) => b.score - a.score)
    .map(({ entry }) => entry)
}
