import { type Arg, programName } from '../engine/actions.ts'
import { gitUse } from './git.ts'
import { findOptions, hasOption, parseOptions, valueIndexes } from './options.ts'
import { findUse, searchUse } from './search.ts'
import { sedUse } from './sed.ts'

/** What a program is known to do with the files that it is given. */
export interface FileUse {
  readonly readsOnly?: boolean
  /** It goes through a folder and all that it holds. */
  readonly deep?: boolean
  /** Whether it prints what a file in such a folder holds, even a hidden one. */
  readonly prints?: (path: string) => boolean
  /** It works on these when it is given no file. */
  readonly implicit?: readonly string[]
  /** The indexes of the words that it never opens: patterns, messages, and names of what to leave out. */
  readonly text?: readonly number[]
  /** The index of a word that is most likely a pattern or a program. It counts as a path only when that exists. */
  readonly pattern?: number
  /** Files that it writes or deletes although it is mostly used to look. */
  readonly writes?: readonly Arg[]
  readonly deletes?: readonly Arg[]
  /** The indexes of the words that name what it is meant to change. A rule for it covers only those in the project. */
  readonly targets?: readonly number[]
  /** It removes the folders that it is given, with everything in them. */
  readonly clears?: boolean
  /**
   * It goes through the files that git tracks, under those of `operands` that are paths, or else all of them. It
   * `shows` them, also as they once were, or else overwrites them.
   */
  readonly tracked?: { readonly operands: readonly number[]; readonly shows: boolean }
  /** A sentence that says why it may do more than a rule for it seems to allow. */
  readonly doubt?: string
}

const READERS = new Set(
  `[ [[ basename bat cat cd cmp column comm df dirname du echo file head hexdump less ls md5sum more nl od paste popd
  printf pushd pwd readlink realpath rev sha1sum sha256sum shasum stat strings tac tail test true type wc which`.split(
    /\s+/,
  ),
)

/** The filter is the first operand. An option that is not known may take a value, or change that. */
function filterIndexes(argv: readonly Arg[]): number[] {
  const at = argv.findIndex((word, index) => index > 0 && !/^-[rcenjsSM]+$/.test(word ?? ''))
  return argv[at]?.startsWith('-') || argv.slice(at).some((word) => /^-(\w*f|-from)/.test(word ?? '')) ? [] : [at]
}

export function fileUse(argv: readonly Arg[]): FileUse {
  const name = programName(argv[0] ?? '')
  if (READERS.has(name)) return { readsOnly: true }
  const outputs = (valued: string): Arg[] =>
    findOptions(parseOptions(argv, 1, valued), 'o', 'output').map(({ value }) => value ?? null)
  const valuesOf = (option: string, valued: string): number[] => valueIndexes(parseOptions(argv, 1, valued), option)
  const recursive = (): boolean => hasOption(parseOptions(argv, 1, ''), 'r', 'R', 'a', 'recursive', 'archive')

  switch (name) {
    case 'grep':
    case 'egrep':
    case 'fgrep':
      return searchUse('grep', argv)
    case 'rg':
      return searchUse('rg', argv)
    case 'ag': {
      // Its options differ from those of rg, so which word is the pattern is not certain.
      const { text: [pattern] = [], ...use } = searchUse('rg', argv)
      return { ...use, pattern }
    }
    case 'find':
      return findUse(argv)
    case 'git':
      return gitUse(argv)
    case 'sort':
      return { readsOnly: true, writes: outputs('o output k t S T'), text: valuesOf('t', 'o k t S T') }
    case 'tree':
      return { readsOnly: true, writes: outputs('o L P I'), text: valuesOf('I', 'o L P I') }
    case 'uniq':
      return {
        readsOnly: true,
        writes: parseOptions(argv, 1, 'f s w')
          .operands.slice(1)
          .map((at) => argv[at] ?? null),
      }
    case 'diff':
      return { readsOnly: true, deep: true, prints: () => true }
    case 'jq':
      return { readsOnly: true, text: filterIndexes(argv), pattern: parseOptions(argv, 1, 'f from-file').operands[0] }
    case 'yq':
      return { pattern: filterIndexes(argv)[0] }
    case 'cut':
      return { readsOnly: true, pattern: findOptions(parseOptions(argv, 1, 'd delimiter'), 'd', 'delimiter')[0]?.at }
    case 'tr':
      return { readsOnly: true, text: [...argv.keys()].slice(1) }
    case 'sed':
      return sedUse(argv)
    case 'awk': {
      const parsed = parseOptions(argv, 1, 'e f file F v')
      const pattern = hasOption(parsed, 'e', 'f', 'file') ? undefined : parsed.operands[0]
      return { readsOnly: !hasOption(parsed, 'i'), pattern }
    }
    case 'tar':
      return { deep: /^(-?[a-z]*c[a-z]*|--create)$/.test(argv[1] ?? '') }
    case 'rm':
      return { deep: recursive(), clears: true }
    case 'tee':
    case 'touch':
    case 'mkdir':
      return { targets: parseOptions(argv, 1, '').operands }
    case 'cp':
    case 'ln':
    case 'mv': {
      const parsed = parseOptions(argv, 1, 't target-directory S suffix')
      const folder = valueIndexes(parsed, 't', 'target-directory')
      const last = folder.length > 0 ? [] : parsed.operands.slice(-1)
      return { deep: name === 'cp' && recursive(), targets: [...folder, ...(name === 'mv' ? parsed.operands : last)] }
    }
    case 'scp':
    case 'rsync':
    case 'zip':
    case 'chmod':
    case 'chown':
      return { deep: recursive() }
    default:
      return {}
  }
}

/** With `--files0-from`, which may be cut short, the names of its files come from a list. */
export const readsListedFiles = (argv: readonly Arg[]): boolean =>
  /^(sort|wc|du|find)$/.test(programName(argv[0] ?? '')) && argv.some((word) => /^--?fil/.test(word ?? ''))

const SETS_VARIABLES =
  /^(declare|export|getopts|let|local|mapfile|read|readarray|readonly|set|shopt|source|\.|typeset|unset)$/

export const setsVariables = (argv: readonly Arg[]): boolean => SETS_VARIABLES.test(argv[0] ?? '')

/** Builtins evaluate a subscript in the name of a variable, even a quoted one: `test -v 'a[$(cmd)]'` runs cmd. */
export function evaluatesArguments(argv: readonly Arg[]): boolean {
  const [name] = argv
  if (name === 'printf') return argv.some((word) => /^-v|%[^a-z%\\]*[hjltz]*n/i.test(word?.replaceAll('%%', '') ?? ''))
  const takesNames = setsVariables(argv) || name === 'test' || name === '[' || name === '[[' || name === 'wait'
  return takesNames && argv.some((word) => /^[^[]+\[.*[a-z$`]/is.test(word ?? ''))
}
