import type { Part } from '../../common/transcript/index.ts'

const COMMON = 'the to and a of in is that it for this with file test function error then there these return'.split(' ')
const SYLLABLES = 'an ba con de er fi gen hash in ject key lo ma net or pre qu re ser ter un val work ex ty zo'.split(
  ' ',
)
const VOCABULARY = 50_000

/** Text whose word frequencies fall off as real text's do. */
export function corpus(seed: number) {
  let state = seed * 2654435761
  const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32
  const between = (low: number, high: number) => low + Math.floor(random() * (high - low + 1))
  const coined = () => Array.from({ length: between(2, 4) }, () => SYLLABLES[between(0, SYLLABLES.length - 1)]).join('')
  const words = [...COMMON, ...Array.from({ length: VOCABULARY }, coined)]
  const text = (count: number) =>
    Array.from({ length: count }, () => words[Math.floor(VOCABULARY ** random()) - 1]).join(' ')

  /** A prompt of about 100 characters and an answer of about 400, streamed `deltaLength` characters at a time. */
  function turn(deltaLength = Infinity): { parts: Part[]; size: number } {
    const [question, answer] = [text(between(4, 24)), text(between(10, 100))]
    const id = String(between(0, 1e6))
    const deltas = deltaLength === Infinity ? [answer] : answer.match(new RegExp(`.{1,${deltaLength}}`, 'g'))!
    return {
      size: question.length + answer.length,
      parts: [
        { type: 'prompt', blocks: [{ type: 'text', text: question }] },
        { type: 'text-start', id },
        ...deltas.map((delta): Part => ({ type: 'text-delta', id, delta })),
        { type: 'text-end', id },
        { type: 'finish', id, finishReason: 'end_turn' },
      ],
    }
  }
  return { between, words, turn }
}
