/** One short line, cut between words: a title, or a label. */
export function oneLine(text: string, longest = 80): string {
  const line = text
    .trimStart()
    .slice(0, 4 * longest)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
  if (line.length <= longest) return line
  const lastSpace = line.lastIndexOf(' ', longest)
  return `${line.slice(0, lastSpace > longest / 2 ? lastSpace : longest).toWellFormed()}…`
}
