import { type Arg, programName } from '../engine/actions.ts'
import { findOptions, GIT_OPTIONS, hasOption, parseOptions } from './options.ts'
import { PIPE } from './words.ts'
import { WRAPPERS } from './wrapper-table.ts'

/** What a program is told to run. `at` is the first word that says so. */
export type Inner = { readonly at: number; readonly implied?: true; readonly folder?: Arg } & (
  | { readonly words: readonly Arg[] }
  | { readonly script: Arg }
  /** It runs whatever it reads. */
  | { readonly input: true }
)

const SHELL = /^(r?ba|da|z|m?k|a|t?c|fi)?sh$/

/** The options that take a value before the subcommand of a launcher, as in `pnpm -C web exec`. */
const SUBCOMMAND_OPTIONS = 'C dir directory cwd prefix project F filter f file p n namespace context profile env-file'

const joinLine = (words: readonly Arg[]): Arg => (words.includes(null) ? null : words.join(' '))

function shellRuns(argv: readonly Arg[]): Inner[] {
  const parsed = parseOptions(argv, 1, '+ o O rcfile init-file', true)
  const [at = argv.length] = parsed.operands.filter((index) => argv[index] !== '-')
  const first = argv[at]
  if (hasOption(parsed, 'c', 'command')) return [{ at, script: first ?? null }]
  if (hasOption(parsed, 'version', 'help')) return []
  if (first === undefined || first === '/dev/stdin' || hasOption(parsed, 's')) return [{ at, input: true }]
  return [{ at, words: first === PIPE ? [null] : argv.slice(at), implied: true }]
}

function findRuns(argv: readonly Arg[]): Inner[] {
  return argv.flatMap((word, index) => {
    if (!/^-(exec|ok)(dir)?$/.test(word ?? '')) return []
    const rest = argv.slice(index + 1)
    const end = rest.findIndex((next, at) => next === ';' || (next === '+' && rest[at - 1] === '{}'))
    const words = rest.slice(0, end < 0 ? undefined : end)
    const inner = { at: index + 1, ...(word?.endsWith('dir') && { folder: null }) }
    return filledIn(words, '{}', inner)
  })
}

/** A command in which `mark` is replaced as it runs. As written it can still match a deny rule: `sh -c 'git push {}'`. */
function filledIn(words: readonly Arg[], mark: string, inner: Pick<Inner, 'at' | 'folder'>): Inner[] {
  const open = words.map((word) => (word?.includes(mark) ? null : word))
  return [{ ...inner, words: open }, ...(open.includes(null) ? [{ ...inner, words, implied: true as const }] : [])]
}

function gitRuns(argv: readonly Arg[]): Inner[] {
  const parsed = parseOptions(argv, 1, GIT_OPTIONS, true)
  const [at = argv.length] = parsed.operands
  const aliases = findOptions(parsed, 'c', 'config-env').flatMap(({ value, at: where }): Inner[] => {
    const [, bang, body] = /^alias\.[^=]*=(!?)(.*)$/is.exec(value ?? '') ?? []
    return body === undefined ? [] : [{ at: where, script: bang ? body : `git ${body}`, implied: true }]
  })
  const { operands } = parseOptions(argv, at + 2, '', true)
  const rest = operands.map((index) => argv[index] ?? null)
  if (argv[at] === 'submodule' && argv[at + 1] === 'foreach')
    return [...aliases, { at: at + 2, script: joinLine(rest) }]
  if (argv[at] === 'bisect' && argv[at + 1] === 'run') return [...aliases, { at: at + 2, words: rest }]
  if (argv[at] === 'rebase') return [...aliases, ...optionRuns(argv, 'x', 'exec')]
  return argv[at] === 'grep' ? [...aliases, ...optionRuns(argv, 'O', 'open-files-in-pager')] : aliases
}

const optionRuns = (argv: readonly Arg[], ...names: string[]): Inner[] =>
  findOptions(parseOptions(argv, 1, names.join(' ')), ...names).map(({ value, at }) => ({ at, script: value ?? null }))

/** These options make a project's script run other code than its own. */
const packageManagerRuns = (argv: readonly Arg[]): Inner[] =>
  argv.flatMap((word, at) => (/^--?(config\.)?(script-s|node-o)/.test(word ?? '') ? [{ at, script: null }] : []))

/** The name under which the table may know a program, such as `uv run`, and the index of the word after that name. */
function wrapperName(name: string, argv: readonly Arg[]): [name: string, from: number] {
  let from = 1
  while (!WRAPPERS.has(name) && from < argv.length && name.split(' ').length < 3) {
    const [at = argv.length] = parseOptions(argv, from, SUBCOMMAND_OPTIONS, true).operands
    name = `${name} ${argv[at]}`
    from = at + 1
  }
  return [name, from]
}

function wrapperRuns(program: string, argv: readonly Arg[]): Inner[] {
  const [name, from] = wrapperName(program, argv)
  const wrapper = WRAPPERS.get(name)
  if (!wrapper) return []
  const { valued = '', skip = 0, script = [], implied } = wrapper
  const parsed = parseOptions(argv, from, valued, true)
  if (name === 'command' && hasOption(parsed, 'v', 'V')) return []

  const afterDashes = wrapper.dashes && argv.includes('--') ? argv.indexOf('--') + 1 : undefined
  const operands = parsed.operands.filter((index) => argv[index] !== '-' && argv[index] !== '--')
  const at = afterDashes ?? operands[skip] ?? argv.length
  const words = argv.slice(at)
  const inner = { at, implied, folder: findOptions(parsed, ...(wrapper.folder ?? [])).at(-1)?.value }
  const [line] = findOptions(wrapper.shell ? parseOptions(argv, from, valued) : parsed, ...script)
  const [split] = name === 'env' ? findOptions(parsed, 'S', 'split-string') : []

  if (line) return [{ ...inner, at: line.at, script: line.value ?? null }]
  if (split) return [{ ...inner, at: split.at, script: joinLine([split.value ?? null, ...words]) }]
  if (name === 'flock' && /^(-c|--command)$/.test(words[0] ?? '')) return [{ at: at + 1, script: words[1] ?? null }]
  if (name === 'parallel') {
    const script = joinLine(words.filter((word) => word !== ':::'))
    return [{ at, words: [null] }, ...(script ? [{ at, script }] : [])]
  }
  if (words.length === 0)
    return wrapper.shell && !hasOption(parsed, 'v', 'l', 'k', 'version') ? [{ at, input: true }] : []
  if (wrapper.joins) return [{ ...inner, script: joinLine(words) }]
  if (name === 'xargs') {
    const mark = findOptions(parsed, 'I', 'J').at(-1)?.value ?? (hasOption(parsed, 'i', 'replace') ? '{}' : undefined)
    return mark ? filledIn(words, mark, inner) : [{ ...inner, words: [...words, null] }]
  }
  // An unknown word before the command may be several, and hold another command.
  const hidden: Inner[] = argv.slice(0, at).includes(null) ? [{ at, words: [null] }] : []
  return [{ ...inner, words }, ...hidden]
}

/** The commands that `argv` runs in its turn. */
export function innerCommands(argv: readonly Arg[]): Inner[] {
  const name = programName(argv[0] ?? '')
  if (SHELL.test(name)) return shellRuns(argv)
  if (/^python[\d.]*$/.test(name) && argv[1] === '-m') return [{ at: 2, words: argv.slice(2), implied: true }]
  switch (name) {
    case 'source':
    case '.':
      return shellRuns(argv)
    case 'find':
      return findRuns(argv)
    case 'fd':
      return argv.flatMap((word, at) =>
        /^(-[xX]|--exec(-batch)?)$/.test(word ?? '') ? [{ at: at + 1, words: [...argv.slice(at + 1), null] }] : [],
      )
    case 'git':
      return gitRuns(argv)
    case 'rg':
      return optionRuns(argv, 'pre', 'hostname-bin')
    case 'sort':
      return optionRuns(argv, 'compress-program')
    case 'npm':
    case 'pnpm':
      return [...packageManagerRuns(argv), ...wrapperRuns(name, argv)]
    case 'trap':
      return argv.length > 2 && argv[1] !== '-' ? [{ at: 1, script: argv[argv[1] === '--' ? 2 : 1] ?? null }] : []
    case 'alias':
      return argv.flatMap((word, at) =>
        word?.includes('=') ? [{ at, script: `${word.slice(word.indexOf('=') + 1)} "$@"` }] : [],
      )
    default:
      return wrapperRuns(name, argv)
  }
}

export const isWrapper = (name: string): boolean => WRAPPERS.has(name) || SHELL.test(name)
