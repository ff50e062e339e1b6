import { spawn } from 'node:child_process'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { Variables } from '../../agents/environment/index.ts'

/** A folder with a git work tree at its top, and the environment that the user has there. */
export interface Checkout {
  readonly root: string
  readonly env: Variables
}

export interface RunOptions {
  readonly input?: string | Buffer
  readonly env?: Variables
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

export const run = (
  program: string,
  args: readonly string[],
  { cwd, env, input, accept, limit = Infinity, name = program }: RunOptions & { cwd?: string; name?: string },
): Effect.Effect<Output, WeftError> =>
  Effect.callback((resume, signal) => {
    const child = spawn(program, args, { cwd, env, signal, windowsHide: true })
    const chunks: Buffer[] = []
    let size = 0
    let complaint = ''
    child.stdout.on('data', (chunk: Buffer) => {
      chunks.push(chunk)
      if ((size += chunk.length) > limit) child.kill()
    })
    child.stderr.setEncoding('utf8').on('data', (text: string) => (complaint = (complaint + text).slice(-DETAIL_LIMIT)))
    // A program that exits without reading its input explains itself through its status.
    child.stdin.on('error', () => {}).end(input)
    child.on('error', (error: NodeJS.ErrnoException) => {
      const cause =
        error.code === 'ENOENT' ? 'is not installed, or is not on the PATH.' : `did not start: ${error.message}`
      resume(Effect.fail(new WeftError({ message: `${program} ${cause}` })))
    })
    child.on('close', (status) => {
      const bytes = Buffer.concat(chunks)
      const cut = size > limit
      if (status === 0 || cut || (status !== null && accept?.(status))) {
        return resume(Effect.succeed({ status: status ?? 0, bytes, text: bytes.toString(), cut }))
      }
      const said = complaint.trim() || bytes.toString().slice(-DETAIL_LIMIT).trim() || `exit status ${status}`
      resume(Effect.fail(new WeftError({ message: `${name} failed: ${said}` })))
    })
  })

/** These would point git at another repository, as when Weft is started from a hook. */
const REDIRECTING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/

/** Git exactly as the user would run it, hooks included. */
export const gitAsUser = (
  { root, env }: Checkout,
  args: readonly string[],
  options: RunOptions = {},
): Effect.Effect<Output, WeftError> =>
  run('git', ['-C', root, ...args], {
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
