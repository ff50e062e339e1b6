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
