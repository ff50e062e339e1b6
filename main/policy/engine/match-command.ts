import type { CommandPattern } from '../../../common/command-pattern.ts'
import { GIT_OPTIONS } from '../shell/options.ts'
import { type Arg, programIndex, programName } from './actions.ts'
import { plainGitArguments } from './git-forms.ts'

const GIT_VALUED = new Set(GIT_OPTIONS.split(' ').map((name) => (name.length > 1 ? '--' : '-') + name))
/** Spellings of an option that mean the same to nearly every program that has both. */
const SHORT_FORMS = new Map([
  ['--force', '-f'],
  ['--recursive', '-r'],
  ['-R', '-r'],
  ['--global', '-g'],
])

/** How an allow rule matches: word by word, exactly as written. */
export const matchesStrictly = ({ words, open }: CommandPattern, actual: readonly Arg[]): boolean =>
  (open ? actual.length >= words.length : actual.length === words.length) &&
  words.every((word, index) => word === actual[index])

const isOption = (word: string): boolean => /^[-+]./s.test(word)

/** `-rf` is `-r` and `-f`, and `--force=yes` is also `--force`. */
function flagsOf(option: string): string[] {
  const flags = /^-[a-z]{2,12}$/i.test(option) ? Array.from(option.slice(1), (letter) => `-${letter}`) : [option]
  return flags.map((flag) => SHORT_FORMS.get(flag) ?? flag)
}

/** `./build/` is `build`, and an accent counts the same apart from its letter. */
export const plainWord = (word: string): string =>
  (word.includes('/') ? word.replace(/^\.\/(?=.)|(?<=.)\/$/g, '') : word).normalize()

/** A `*` inside a word stands for any text. `push:*` is also `push`, which is how other tools write `push *`. */
function sameWord(pattern: string, written: string): boolean {
  if (!pattern.includes('*')) return plainWord(pattern) === plainWord(written)
  const word = written.normalize()
  if (pattern === `${word}:*`) return true
  const [first = '', ...pieces] = pattern.normalize().split('*')
  const last = pieces.pop() ?? ''
  let at = word.startsWith(first) ? first.length : -1
  for (const piece of pieces) if (at >= 0) at = word.includes(piece, at) ? word.indexOf(piece, at) + piece.length : -1
  return at >= 0 && word.length - last.length >= at && word.endsWith(last)
}

/** The program by its bare name, and its arguments. `git-push` is `git push`, and npx's `vercel@latest` is `vercel`. */
export function argvOf(words: readonly Arg[]): Arg[] {
  const argv = words.slice(programIndex(words))
  const name = argv[0] && programName(argv[0]).replace(/(?<=.)@.*/, '')
  if (name?.startsWith('git-')) argv.splice(0, 1, 'git', name.slice(4))
  else if (name) argv[0] = name
  return argv
}

/** The program and the first operand that a command must have to match, as far as a rule's words fix them. */
export function filingNames(words: readonly string[]): string[] {
  const [program, ...args] = argvOf(words)
  if (!program || program.includes('*')) return []
  const operand = args.find((word) => !isOption(word ?? ''))
  return operand && !operand.includes('*') ? [program, plainWord(operand)] : [program]
}

function plainArgv(words: readonly Arg[]): Arg[] {
  const argv = argvOf(words)
  return argv[0] === 'git' ? ['git', ...plainGitArguments(argv.slice(1))] : argv
}

/** Git, like every program that uses getopt_long, takes the beginning of a long option for the whole. */
const abbreviates = (given: string, option: string): boolean =>
  /^--./.test(given) &&
  (option.startsWith(given) || [...SHORT_FORMS].some(([long, short]) => short === option && long.startsWith(given)))

export type GenerousMatcher = (actual: readonly Arg[], hopeful?: boolean) => boolean

/**
 * How a deny or ask rule matches: through variable prefixes, a path to the program, and options before the
 * subcommand, with the rule's own options in any place, order and form, and any further arguments. With `hopeful`, an unknown word matches anything.
 */
export function generousMatcher({ words }: CommandPattern): GenerousMatcher {
  const prefixes = words.slice(0, programIndex(words))
  const [name, ...rest] = plainArgv(words).filter((word) => word !== null)
  const operands = rest.filter((word) => !isOption(word))
  const options = rest.filter(isOption).flatMap(flagsOf)

  return (actual, hopeful = false) => {
    const [program, ...args] = plainArgv(actual)
    if (program === null) return hopeful || words.length === 0
    if (matchesStrictly({ words, open: true }, actual.slice(prefixes.length > 0 ? 0 : programIndex(actual))))
      return true
    if (!prefixes.every((prefix) => actual.some((word) => word !== null && sameWord(prefix, word)))) return false
    if (name === undefined) return true
    if (program === undefined || !sameWord(name, program)) return false

    const given =
      options.length > 0
        ? args
            .filter((word) => word !== null)
            .filter(isOption)
            .flatMap((word) => [word, ...flagsOf(word), ...flagsOf(word.split('=')[0] ?? '')])
        : []
    const hasOptions = options.every((option) =>
      given.some((flag) => sameWord(option, flag) || abbreviates(flag, option)),
    )
    if (!hasOptions && !(hopeful && args.includes(null))) return false

    const tried = new Set<number>()
    const matchesFrom = (at: number, wanted: number): boolean => {
      const word = args[at]
      const pattern = operands[wanted]
      if (pattern === undefined) return true
      if (word === undefined || tried.has(at * 64 + wanted)) return false
      tried.add(at * 64 + wanted)
      if (word === null) return hopeful
      if (!isOption(word)) return sameWord(pattern, word) && matchesFrom(at + 1, wanted + 1)
      // Whether the next word is this option's value is known for git alone.
      if (program === 'git' && wanted === 0) return matchesFrom(at + (GIT_VALUED.has(word) ? 2 : 1), wanted)
      return matchesFrom(at + 1, wanted) || (!word.includes('=') && matchesFrom(at + 2, wanted))
    }
    return matchesFrom(0, 0)
  }
}
