import type { Arg } from '../engine/actions.ts'
import { findOptions, hasOption, parseOptions } from './options.ts'
import type { FileUse } from './programs.ts'

// A bracket may hide the delimiter from sed, so only the plainest brackets are taken.
const regex = (end: string): string =>
  String.raw`(?:[^${end}\\\n[]|\\.|\[(?!\^?\])(?:[^${end}\\\n[\]]|\[:[a-z]+:\])+\])*`
const substitution = (end: string): string =>
  String.raw`s[${end}]${regex(end)}[${end}](?:[^${end}\\\n]|\\.)*[${end}][gpI\d]*`
const ADDRESS = String.raw`(?:\+?\d+(?:~\d+)?|\$|/${regex('/')}/I?)`
const ACTION = `(?:[pqdlnN=]|${['/', '|', '#'].map(substitution).join('|')})`
const COMMAND = `(?:${ADDRESS}(?:, ?${ADDRESS})? ?!?(?:[{] ?)?)?${ACTION}(?:;? ?[}])?`
const ONLY_PRINTS = new RegExp(`^${COMMAND}(?: ?[;\\n] ?${COMMAND})*;?$`)
const PLAIN_OPTION = /^(n|quiet|silent|e|expression|E|r|regexp-extended|s|separate|u|z)$/

/** Agents read files with `sed -n`, so a rule for that must not carry a script that writes files or runs commands. */
export function sedUse(argv: readonly Arg[]): FileUse {
  const parsed = parseOptions(argv, 1, 'e expression f file l')
  const pattern = hasOption(parsed, 'e', 'expression', 'f', 'file') ? undefined : parsed.operands[0]
  const scripts =
    pattern === undefined ? findOptions(parsed, 'e', 'expression').map(({ value }) => value) : [argv[pattern]]
  const onlyPrints =
    parsed.options.every(({ name }) => PLAIN_OPTION.test(name)) &&
    scripts.every((script) => ONLY_PRINTS.test(script ?? '')) &&
    // The sed of macOS takes the first operand for the script, even when -e follows.
    findOptions(parsed, 'e', 'expression').every(({ at }) => at < (parsed.operands[0] ?? Infinity))
  return {
    pattern,
    readsOnly: !parsed.options.some(({ name }) => /^(i|I|in.*)$/.test(name)),
    ...(hasOption(parsed, 'n') && !onlyPrints && { doubt: 'This use of sed may do more than print.' }),
  }
}
