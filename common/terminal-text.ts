import Anser from 'anser'

// oxlint-disable-next-line no-control-regex
const otherEscapes = /\x1b(?:\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[()].|[=>78]|\[[0-?]*$)/g

/** What a terminal would leave on screen, with the codes for colours still in it. A carriage return starts its line again. */
export function settle(output: string): string {
  const text = output.replaceAll(otherEscapes, '')
  if (!text.includes('\r')) return text
  return text
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
}

export const withoutEscapes = (output: string): string => Anser.ansiToText(settle(output))

const longestLine = 200
/** The fence that some agents put around output, and the note of its exit status, are not the command's own words. */
const addedByAgent = /^(`{3,}|\[?\(?(process )?exit(ed with)? (code|status):? -?\d+\)?\]?\.?)$/i

/** The last line of output that says something. */
export function lastLineOf(output: string): string {
  const lines = withoutEscapes(output.slice(-10 * longestLine)).split('\n')
  const last = lines.map((line) => line.trim()).findLast((line) => line !== '' && !addedByAgent.test(line))
  return (last ?? '').slice(0, longestLine).toWellFormed()
}
