import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { Variables } from '../../processes/index.ts'
import { onDisk } from '../disk.ts'
import { type Checkout, LONG_PATHS, type Output, run, type RunOptions } from '../git/run.ts'

/**
 * A private git repository with the snapshots of one project and its worktrees. It has its own link to each object that
 * it shares with the user's repository, so nothing that git does there can damage it.
 */
export interface Store {
  readonly store: string
  readonly env: Variables
}

/** A work tree, and the store of its snapshots. */
export interface Site extends Checkout, Store {
  /** The top of the user's own checkout. It differs from `root` in a session's worktree. */
  readonly origin: string
  /** Left out of snapshots, should it lie inside the work tree. */
  readonly dataFolder: string
}

export const digestOf = (path: string): string => createHash('sha256').update(path).digest('hex').slice(0, 16)

/** Snapshots hold each file's very bytes, whatever the project's attributes say, and so run no filter. */
const ATTRIBUTES = '* -text -filter -ident -working-tree-encoding !eol !diff !merge\n'
const CONFIG = `[core]
quotePath = false
compression = 1
[index]
version = 4
[gc]
auto = 0
`

/** In place of a mode and a blob, it takes a path out of an index. */
export const NO_OBJECT = `0 ${'0'.repeat(40)}`

/** A fixed author and time give the same files the same snapshot id. */
export const WEFT_IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Weft'],
    [`GIT_${role}_EMAIL`, 'weft@localhost'],
    [`GIT_${role}_DATE`, '@0 +0000'],
  ]),
) as Variables

/** Git in the store, with none of the user's configuration. */
export const inStore = (
  { store, env }: Store,
  args: readonly string[],
  { config = {}, ...options }: RunOptions & { cwd?: string; config?: Record<string, string> } = {},
): Effect.Effect<Output, WeftError> =>
  run('git', [...LONG_PATHS, ...Object.entries(config).flatMap((entry) => ['-c', entry.join('=')]), ...args], {
    cwd: store,
    ...options,
    name: `git ${args[0]}`,
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('GIT_'))),
      GIT_DIR: store,
      // Git for Windows takes this name too, and refuses that system's own.
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_LITERAL_PATHSPECS: '1',
      ...options.env,
    },
  })

export const commitTree = (place: Store, tree: string, message: string): Effect.Effect<string, WeftError> =>
  Effect.map(inStore(place, ['commit-tree', tree], { input: message, env: WEFT_IDENTITY }), ({ text }) => text.trim())

/** Variables that make git add files to one pack, in a fraction of the space. Before 2.37 each would get its own pack. */
export const packing = Effect.fnUntraced(function* (place: Store) {
  const [major = 0, minor = 0] = (yield* inStore(place, ['version'])).text.match(/\d+/g)?.map(Number) ?? []
  const variables: Variables = {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'core.bigFileThreshold',
    GIT_CONFIG_VALUE_0: '1',
  }
  return major > 2 || minor >= 37 ? variables : {}
})

export const createStore = Effect.fnUntraced(function* (place: Store) {
  const attributes = join(place.store, 'info/attributes')
  if (existsSync(attributes)) return
  yield* onDisk(() => mkdir(join(place.store, 'info'), { recursive: true, mode: 0o700 }))
  yield* inStore(place, ['init', '--quiet', '--bare', '--template='])
  yield* onDisk(async () => {
    await writeFile(join(place.store, 'config'), CONFIG, { flag: 'a' })
    await writeFile(attributes, ATTRIBUTES)
  })
})
