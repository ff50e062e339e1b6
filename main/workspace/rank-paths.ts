/** Without case or accents, so that "resume" finds "Résumé". */
const plain = (text: string): string =>
  (/^[ -~]*$/.test(text) ? text : text.normalize('NFD').replace(/\p{M}/gu, '')).toLowerCase()

/** How many characters lie between the query's, when `path` has them all in order from `start` on. */
function gapsIn(path: string, query: string, start: number): number | undefined {
  let first = -1
  let at = start - 1
  for (let index = 0; index < query.length; index++) {
    at = path.indexOf(query.charAt(index), at + 1)
    if (at < 0) return undefined
    if (first < 0) first = at
  }
  return at - first + 1 - query.length
}

/** Lower is better: the start of the name, in the name, in the path, scattered in the name, scattered in the path. */
function costOf(path: string, query: string): number | undefined {
  const scattered = gapsIn(path, query, 0)
  if (scattered === undefined) return undefined
  const name = path.lastIndexOf('/') + 1
  const whole = path.lastIndexOf(query)
  if (path.startsWith(query, name)) return path.length + (query ? (path.length - name) * 10 : name * 10)
  if (whole >= 0) return (whole >= name ? 10_000 : 20_000) + path.length
  const inName = gapsIn(path, query, name)
  return (inName === undefined ? 40_000 + scattered * 10 : 30_000 + inName * 10) + path.length
}

/** Prepares paths for searching, and gives a function that finds the best `count` of them for a query. */
export function rankPaths(paths: readonly string[]): (query: string, count: number) => string[] {
  const candidates = paths.map((path) => ({ path, text: plain(path) }))
  return (query, count) => {
    const wanted = plain(query.slice(0, 300)).replaceAll('\\', '/').replace(/^\.\//, '')
    const best: { path: string; cost: number }[] = []
    for (const { path, text } of candidates) {
      const cost = costOf(text, wanted)
      if (cost === undefined || cost >= (best[count - 1]?.cost ?? Infinity)) continue
      best.splice(best.findLastIndex((other) => other.cost <= cost) + 1, 0, { path, cost })
      best.length = Math.min(best.length, count)
    }
    return best.map(({ path }) => path)
  }
}
