import { type Arg, programName } from '../engine/actions.ts'
import { findOptions, GIT_OPTIONS, hasOption, parseOptions } from './options.ts'
import { sedUse } from './sed.ts'

/** What a program is known to do with the files that it is given. */
export interface FileUse {
  readonly readsOnly?: boolean
  /** It goes through a folder and all that it holds. */
  readonly deep?: boolean
  /** It prints what the folder's hidden files hold. */
  readonly printsHidden?: boolean
  /** It works on these when it is given no file. */
  readonly implicit?: readonly string[]
  /** The index of a word that is a pattern or a program, and no path. */
  readonly pattern?: number
  /** Files that it writes or deletes although it is mostly used to look. */
  readonly writes?: readonly Arg[]
  readonly deletes?: readonly Arg[]
  /** It removes the folders that it is given, with everything in them. */
  readonly clears?: boolean
  /** A sentence that says why it may do more than a rule for it seems to allow. */
  readonly doubt?: string
}

const READERS = new Set(
  `[ [[ basename bat cat cd cmp column comm df dirname du echo file head hexdump less ls md5sum more nl od paste popd
  printf pushd pwd readlink realpath rev sha1sum sha256sum shasum stat strings tac tail test true type wc which`.split(
    /\s+/,
  ),
)
const GIT_READERS = /^(blame|cat-file|describe|diff|grep|log|ls-files|ls-tree|rev-list|rev-parse|shortlog|show|status)$/
const GREP_OPTIONS = 'e regexp f file m max-count A after-context B before-context C context d directories D'
const RG_OPTIONS =
  'e regexp f file m max-count A after-context B before-context C context g glob t type T type-not j M r'

function searchUse(name: string, argv: readonly Arg[]): FileUse {
  const grep = name.endsWith('grep')
  const parsed = parseOptions(argv, 1, grep ? `${GREP_OPTIONS} include exclude exclude-dir` : RG_OPTIONS)
  const pattern = hasOption(parsed, 'e', 'regexp', 'f', 'file', 'files') ? undefined : parsed.operands[0]
  const recursive = !grep || hasOption(parsed, 'r', 'R', 'recursive', 'dereference-recursive', 'd', 'directories')
  const deep = recursive && !hasOption(parsed, 'files')
  const chosen = findOptions(parsed, 'include', 'g', 'glob').map(({ value }) => value ?? '')
  const sourcesOnly = chosen.length > 0 && chosen.every((glob) => /^\*\.(?!env|pem|key|local)[\w{},]+$/.test(glob))
  const printsHidden = deep && !sourcesOnly && (grep || hasOption(parsed, 'hidden', '.', 'u'))
  const implicit = deep && parsed.operands.every((index) => index === pattern) ? ['.'] : []
  return { readsOnly: true, pattern, deep, printsHidden, implicit }
}

function findUse(argv: readonly Arg[]): FileUse {
  const roots = argv.slice(1).filter((word) => !/^-[HLP]$/.test(word ?? ''))
  const end = roots.findIndex((word) => /^[-(!]/.test(word ?? ''))
  const named = roots.slice(0, end < 0 ? undefined : end)
  const deletesAt = argv.indexOf('-delete')
  const byExtension =
    argv.some((word, at) => at < deletesAt && /^-i?name$/.test(word ?? '') && /^\*\.\w+$/.test(argv[at + 1] ?? '')) &&
    !argv.some((word) => /^(-o|-or|-not|!|,)$/.test(word ?? ''))
  return {
    readsOnly: true,
    clears: deletesAt > 0 && !byExtension,
    writes: argv.filter((_, index) => /^-f(print[f0]?|ls)$/.test(argv[index - 1] ?? '')),
    deletes: deletesAt > 0 ? (named.length > 0 ? named : ['.']) : [],
  }
}

export function fileUse(argv: readonly Arg[]): FileUse {
  const name = programName(argv[0] ?? '')
  if (READERS.has(name)) return { readsOnly: true }
  const outputs = (valued: string): Arg[] =>
    findOptions(parseOptions(argv, 1, valued), 'o', 'output').map(({ value }) => value ?? null)
  const recursive = (): boolean => hasOption(parseOptions(argv, 1, ''), 'r', 'R', 'a', 'recursive', 'archive')

  switch (name) {
    case 'grep':
    case 'egrep':
    case 'fgrep':
    case 'rg':
    case 'ag':
      return searchUse(name, argv)
    case 'find':
      return findUse(argv)
    case 'git': {
      const [at = 0] = parseOptions(argv, 1, GIT_OPTIONS, true).operands
      if (!GIT_READERS.test(argv[at] ?? '')) return {}
      const writes = findOptions(parseOptions(argv, at + 1, 'output'), 'output').map(({ value }) => value ?? null)
      return { readsOnly: true, writes, deep: argv.includes('--no-index') }
    }
    case 'sort':
      return { readsOnly: true, writes: outputs('o output k t S T') }
    case 'tree':
      return { readsOnly: true, writes: outputs('o L P I') }
    case 'uniq':
      return {
        readsOnly: true,
        writes: parseOptions(argv, 1, 'f s w')
          .operands.slice(1)
          .map((at) => argv[at] ?? null),
      }
    case 'diff':
      return { readsOnly: true, deep: true, printsHidden: true }
    case 'jq':
      return { readsOnly: true, pattern: parseOptions(argv, 1, 'f from-file').operands[0] }
    case 'cut':
      return { readsOnly: true, pattern: findOptions(parseOptions(argv, 1, 'd delimiter'), 'd', 'delimiter')[0]?.at }
    case 'tr':
      return { readsOnly: true, pattern: argv.indexOf('/') }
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
    case 'cp':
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
  if (name === 'printf') return argv.some((word) => /^-v|%[^a-z%]*n/i.test(word ?? ''))
  const takesNames = setsVariables(argv) || name === 'test' || name === '[' || name === '[[' || name === 'wait'
  return takesNames && argv.some((word) => /^[^[]+\[.*[a-z$`]/is.test(word ?? ''))
}
