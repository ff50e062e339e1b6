import type { Arg } from '../engine/actions.ts'

export interface Option {
  /** A letter, or a long name as the table spells it. */
  readonly name: string
  readonly value?: Arg
  /** The index of the word that holds the value. */
  readonly at: number
}

export interface Parsed {
  readonly options: readonly Option[]
  /** The indexes of the words that are neither options nor their values. */
  readonly operands: readonly number[]
}

/**
 * Reads arguments as getopt does. `valued` lists the options that take a value: `'n k signal'`. With `ordered`, all
 * that follows the first operand is an operand too. A `+` in the list says that options may start with one.
 */
export function parseOptions(argv: readonly Arg[], from: number, valued: string, ordered = false): Parsed {
  const names = valued.split(' ')
  const options: Option[] = []
  const operands: number[] = []
  const option = names.includes('+') ? /^[-+]./s : /^-./s
  let ended = false
  for (let at = from; at < argv.length; at++) {
    const word = argv[at] ?? null
    const take = (name: string, attached: string | undefined): void =>
      void options.push(
        attached === undefined ? { name, value: argv[++at] ?? null, at } : { name, value: attached, at },
      )

    if (ended || word === null || !option.test(word)) {
      operands.push(at)
      ended ||= ordered
    } else if (word === '--') ended = true
    else if (word.startsWith('--')) {
      const [, written = '', attached] = /^--([^=]*)(?:=(.*))?$/s.exec(word) ?? []
      const name =
        names.find((known) => known === written) ?? names.find((known) => known.length > 1 && known.startsWith(written))
      if (name) take(name, attached)
      else options.push({ name: written, at })
    } else {
      for (let index = 1; index < word.length && index < 32; index++) {
        const name = word.charAt(index)
        if (names.includes(name)) {
          take(name, word.slice(index + 1) || undefined)
          break
        }
        options.push({ name, at })
      }
    }
  }
  return { options, operands }
}

export const findOptions = ({ options }: Parsed, ...names: string[]): Option[] =>
  options.filter(({ name }) => names.includes(name))

/** The indexes of the words that hold the values of these options. */
export const valueIndexes = (parsed: Parsed, ...names: string[]): number[] =>
  findOptions(parsed, ...names).map(({ at }) => at)

export const hasOption = (parsed: Parsed, ...names: string[]): boolean => findOptions(parsed, ...names).length > 0

/** The options that take a value before git's subcommand. */
export const GIT_OPTIONS = 'C c git-dir work-tree namespace config-env super-prefix attr-source'
