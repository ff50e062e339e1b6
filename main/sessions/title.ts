const MAX_LENGTH = 80

/** One short line, cut between words. */
export function titleOf(text: string): string {
  const line = text
    .slice(0, 4 * MAX_LENGTH)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
  if (line.length <= MAX_LENGTH) return line
  const lastSpace = line.lastIndexOf(' ', MAX_LENGTH)
  return `${line.slice(0, lastSpace > MAX_LENGTH / 2 ? lastSpace : MAX_LENGTH).toWellFormed()}…`
}
