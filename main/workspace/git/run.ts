import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { type Boundary, explainNotStarted, runProcess, type Variables } from '../../processes/index.ts'

/** A folder with a git work tree at its top, and the environment that the user has there. */
export interface Checkout {
  readonly root: string
  readonly env: Variables
  /** A worktree's own git folder, as Weft recorded it. The `.git` file in the worktree is the agent's to rewrite. */
  readonly gitFolder?: string
}

export interface RunOptions {
  readonly input?: string | Buffer
  readonly env?: Variables
  /** Confines it, and so the hooks that it runs. */
  readonly boundary?: Boundary
  /** Exit statuses, besides 0, that are answers and not failures. */
  readonly accept?: (status: number) => boolean
  /** Stops the program once it has printed this many bytes. */
  readonly limit?: number
}

export interface Output {
  readonly status: number
  readonly bytes: Buffer
  readonly text: string
  readonly cut: boolean
}

const DETAIL_LIMIT = 8000

/** Runs a tool such as git or gh. A status that is not accepted fails with what the tool said. */
export const run = Effect.fnUntraced(function* (
  command: string,
  args: readonly string[],
  { cwd, env = {}, boundary, input, accept, limit, name = command }: RunOptions & { cwd?: string; name?: string },
): Effect.fn.Return<Output, WeftError> {
  const plan = { purpose: 'tool', name, command, args, cwd, env, boundary } as const
  const { status, stdout, stderr, cut } = yield* Effect.mapError(runProcess(plan, { input, limit }), explainNotStarted)
  const text = stdout.toString()
  if (status === 0 || cut || (status !== null && accept?.(status)))
    return { status: status ?? 0, bytes: stdout, text, cut }
  const said = stderr.trim() || text.slice(-DETAIL_LIMIT).trim() || `exit status ${status}`
  return yield* new WeftError({ message: `${name} failed: ${said}` })
})

/** Git for Windows otherwise refuses a path of 260 characters, and Weft's folders are deeper than most projects. */
export const LONG_PATHS = process.platform === 'win32' ? ['-c', 'core.longpaths=true'] : []

/** These would point git at another repository, as when Weft is started from a hook. */
const REDIRECTING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/

/** Git exactly as the user would run it, hooks included. */
export const gitAsUser = (
  { root, env, gitFolder }: Checkout,
  args: readonly string[],
  options: RunOptions = {},
): Effect.Effect<Output, WeftError> =>
  run('git', [...LONG_PATHS, '-C', root, ...(gitFolder ? [`--git-dir=${gitFolder}`] : []), ...args], {
    ...options,
    name: `git ${args.find((word) => /^[a-z-]+$/.test(word) && !word.startsWith('-'))}`,
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !REDIRECTING.test(name))),
      GIT_TERMINAL_PROMPT: '0',
      ...options.env,
    },
  })

const UNOBTRUSIVE = ['--no-optional-locks', '-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false']

/** Git for Weft's own purposes: it runs no hook and does not refresh the user's index. */
export const git = (
  checkout: Checkout,
  args: readonly string[],
  options?: RunOptions,
): Effect.Effect<Output, WeftError> => gitAsUser(checkout, [...UNOBTRUSIVE, ...args], options)

/** The one line that a query prints, or nothing when git answers "no" with status 1. */
export const ask = (checkout: Checkout, ...args: string[]): Effect.Effect<string | undefined, WeftError> =>
  Effect.map(git(checkout, args, { accept: (status) => status === 1 }), ({ status, text }) =>
    status === 0 ? text.trim() : undefined,
  )

export const fieldsOf = ({ text }: Output): string[] => text.split('\0').slice(0, -1)
export const linesOf = ({ text }: Output): string[] => text.split('\n').filter(Boolean)
export const asFields = (values: readonly string[]): string => values.map((value) => `${value}\0`).join('')
export const literal = (path: string): string => `:(literal)${path}`

/** Options that make `git diff` print a patch, whatever the user has configured. */
export const PLAIN_DIFF = ['--no-color', '--no-ext-diff', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/']
