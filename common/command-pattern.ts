/** The `command` of a rule, as words. `open`: it ends in `*`, which stands for any further arguments. */
export interface CommandPattern {
  readonly words: readonly string[]
  readonly open: boolean
}

const WORD = /(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs
const QUOTING = /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs

const unquote = (word: string): string =>
  word.replace(
    QUOTING,
    (_, escaped?: string, single?: string, double?: string) =>
      escaped ?? single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? '',
  )

const HOME = /^(~|\$HOME)(?=$|\/)/

/** With `home`, a word may start with `~` or `$HOME`, as in a shell. */
export function parseCommandPattern(command: string, home?: string): CommandPattern {
  const read = (word: string): string =>
    home !== undefined && HOME.test(word) ? home + unquote(word.replace(HOME, '')) : unquote(word)
  const written = command.match(WORD) ?? []
  const open = written.at(-1) === '*'
  return { words: (open ? written.slice(0, -1) : written).map(read), open }
}

export const quoteWord = (word: string): string =>
  /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`

export const printCommandPattern = ({ words, open }: CommandPattern): string =>
  [...words.map(quoteWord), ...(open ? ['*'] : [])].join(' ')

/** Why no command could ever match `command`. */
export function commandPatternProblem(command: string): string | undefined {
  if (command.trim() === '') return 'The command is blank.'
  if (command.replace(WORD, '').trim() !== '') return 'The command has a quote that is not closed.'
  if (/^\w+\(/.test(command)) return 'Write the command alone, such as git push *, without a tool name around it.'
  const operator = /&&|\|\||[|;<>]/.exec(command.replace(QUOTING, ''))?.[0]
  return operator && `A rule names one command, without ${operator}. Each part of a line is judged by itself.`
}
