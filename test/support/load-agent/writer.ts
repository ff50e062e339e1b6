const WORDS = `the a of to and in that with for when each before after because request session buffer
  parser handler cache index update message stream client server value result error queue token
  module test reads writes returns keeps checks moves splits builds stale empty shared nested
  first last small every`.split(/\s+/)

export const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index))

const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1)
const row = (cells: unknown[]) => `| ${cells.join(' | ')} |`
export const fence = (language: string, code: string) => `\`\`\`${language}\n${code}\n\`\`\``

/** A seeded writer of prose, code and Markdown. Its generator is mulberry32. */
export function createWriter(seed: number) {
  let state = seed >>> 0
  function random() {
    state = (state + 0x6d2b79f5) | 0
    let t = Math.imul(state ^ (state >>> 15), 1 | state)
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32
  }
  const int = (min: number, max: number) => min + Math.floor(random() * (max - min + 1))
  const pick = <T>(items: T[]) => items[int(0, items.length - 1)]!
  const words = (min: number, max: number) => times(int(min, max), () => pick(WORDS)).join(' ')
  const name = () => pick(WORDS) + capital(pick(WORDS))
  const sentence = () => `${capital(words(7, 14))}.`
  const accent = () => pick([`**${words(1, 3)}**`, `\`${name()}()\``, `*${words(1, 2)}*`])
  const richSentence = () => `${capital(words(3, 7))} ${accent()} ${words(3, 7)}.`

  const typescript = (lines: number) =>
    [
      `export async function ${name()}(input: string): Promise<number> {`,
      ...times(lines, () => `  const ${name()} = await ${name()}(input, "${pick(WORDS)}", ${int(0, 999)});`),
      '  return input.length;',
      '}',
    ].join('\n')
  const python = (lines: number) =>
    [
      `def ${name()}(items):`,
      ...times(lines, () => `    ${name()} = ${name()}(items, ${int(0, 99)})  # ${words(2, 3)}`),
      '    return items',
    ].join('\n')

  const heading = () => `## ${capital(words(2, 5))}`
  const paragraph = () => times(int(2, 5), () => pick([sentence, richSentence])()).join(' ')
  function list() {
    const ordered = random() < 0.4
    return times(int(3, 5), (index) => `${ordered ? `${index + 1}.` : '-'} ${richSentence()}`).join('\n')
  }
  const table = () =>
    [
      row(['Name', 'Count', 'Note']),
      row(['---', '---:', '---']),
      ...times(int(3, 6), () => row([`\`${name()}\``, int(1, 9999), words(2, 5)])),
    ].join('\n')
  const code = () => (random() < 0.7 ? fence('ts', typescript(int(3, 12))) : fence('python', python(int(3, 10))))
  const blocks = [heading, paragraph, paragraph, paragraph, paragraph, list, list, table, code, code]

  /** Exactly `length` characters: whole blocks, then prose, so that no fence is left open. */
  function markdown(length: number) {
    let text = ''
    for (let block = pick(blocks)(); text.length + block.length + 2 <= length; block = pick(blocks)())
      text += `${block}\n\n`
    while (text.length < length) text += `${sentence()} `
    return text.slice(0, length)
  }
  return { int, name, sentence, typescript, markdown }
}

export type Writer = ReturnType<typeof createWriter>
