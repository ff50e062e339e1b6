import { type Arg, programName } from '../engine/actions.ts'
import { findOptions, GIT_OPTIONS, hasOption, parseOptions } from './options.ts'
import { PIPE } from './words.ts'

/** What a program is told to run. `at` is the first word that says so. */
export type Inner = { readonly at: number; readonly implied?: true; readonly folder?: Arg } & (
  | { readonly words: readonly Arg[] }
  | { readonly script: Arg }
  /** It runs whatever it reads. */
  | { readonly input: true }
)

interface Wrapper {
  /** The options that take a value. */
  readonly valued?: string
  /** How many operands come before the command. */
  readonly skip?: number
  /** The options whose value is a shell line. */
  readonly script?: readonly string[]
  /** The options whose value is the folder to run in. */
  readonly folder?: readonly string[]
  /** It joins its operands into a shell line. */
  readonly joins?: true
  /** With no command it starts a shell. */
  readonly shell?: true
  /** Running other programs is its whole purpose, so a rule that allows it allows them. */
  readonly implied?: true
}

const npx: Wrapper = { valued: 'p package c call w workspace', script: ['c', 'call'], implied: true }
const launcher: Wrapper = { implied: true }
const inContainer: Wrapper = { valued: 'e env u user w workdir v volume name p', skip: 1, implied: true }
const asUser: Wrapper = { valued: 'c command s shell g group G u user', script: ['c', 'command'], shell: true }

/** By program, or by program and subcommand. */
const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    builtin: {},
    busybox: {},
    caffeinate: { valued: 't w' },
    chronic: {},
    chroot: { valued: 'userspec groups', skip: 1, shell: true },
    chrt: { skip: 1 },
    command: {},
    doas: { valued: 'u C', shell: true },
    env: { valued: 'u unset C chdir S split-string a argv0 P', folder: ['C', 'chdir'] },
    eval: { joins: true },
    exec: { valued: 'a' },
    fakeroot: { shell: true },
    flock: { valued: 'w timeout wait E conflict-exit-code', skip: 1 },
    gtimeout: { valued: 's signal k kill-after', skip: 1 },
    ionice: { valued: 'c class n classdata' },
    ltrace: { valued: 'e o p s u' },
    nice: { valued: 'n adjustment' },
    nocorrect: {},
    noglob: {},
    nohup: {},
    pkexec: { valued: 'user', shell: true },
    runuser: asUser,
    script: { valued: 'c command', script: ['c', 'command'], skip: 1, shell: true },
    setsid: {},
    stdbuf: { valued: 'i input o output e error' },
    strace: { valued: 'e o p s u E P' },
    su: { ...asUser, skip: 1 },
    sudo: {
      valued: 'u user g group h host p prompt C D chdir R r role t type T U',
      folder: ['D', 'chdir'],
      shell: true,
    },
    taskset: { skip: 1 },
    time: { valued: 'f format o output' },
    timeout: { valued: 's signal k kill-after', skip: 1 },
    unbuffer: {},
    unshare: { valued: 'R root w wd S G', shell: true },
    watch: { valued: 'n interval', joins: true },
    xargs: { valued: 'a arg-file d delimiter E I J L n max-args P max-procs s max-chars R S' },
    'xvfb-run': { valued: 'n server-num s server-args e f p w' },
    bunx: npx,
    corepack: launcher,
    'cross-env': launcher,
    npx,
    parallel: { valued: 'j jobs n N S I', joins: true },
    pnpx: npx,
    ssh: { valued: 'b c D E e F i J L l m O o p R S W w', skip: 1, joins: true, implied: true },
    uvx: { valued: 'from with p python', implied: true },
    'bundle exec': launcher,
    'conda run': { valued: 'n name p prefix', implied: true },
    'direnv exec': { skip: 1, implied: true },
    'docker exec': inContainer,
    'docker run': inContainer,
    'mise exec': launcher,
    'npm exec': npx,
    'npm x': npx,
    'pipenv run': launcher,
    'pipx run': launcher,
    'pnpm dlx': npx,
    'pnpm exec': launcher,
    'poetry run': launcher,
    'uv run': { valued: 'with p python project directory group extra', implied: true },
    'yarn dlx': npx,
    'yarn exec': launcher,
  } satisfies Record<string, Wrapper>),
)

const SHELL = /^(r?ba|da|z|m?k|a|t?c|fi)?sh$/

const joinLine = (words: readonly Arg[]): Arg => (words.includes(null) ? null : words.join(' '))

function shellRuns(argv: readonly Arg[]): Inner[] {
  const parsed = parseOptions(argv, 1, 'o O rcfile init-file', true)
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

function wrapperRuns(name: string, argv: readonly Arg[]): Inner[] {
  const direct = WRAPPERS.get(name)
  const wrapper = direct ?? WRAPPERS.get(`${name} ${argv[1]}`)
  if (!wrapper) return []
  const { valued = '', skip = 0, script = [], implied } = wrapper
  const from = direct ? 1 : 2
  const parsed = parseOptions(argv, from, valued, true)
  if (name === 'command' && hasOption(parsed, 'v', 'V')) return []

  const at = parsed.operands.filter((index) => argv[index] !== '-' && argv[index] !== '--')[skip] ?? argv.length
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
