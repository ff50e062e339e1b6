import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises'
import { devNull } from 'node:os'
import { join } from 'node:path'
import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { Variables } from '../../processes/index.ts'
import { onDisk } from '../disk.ts'
import { type Checkout, type Output, run, type RunOptions } from '../git/run.ts'

/**
 * A private git repository with the snapshots of one project and its worktrees. It borrows no objects from the user's
 * repository, so nothing that the user does there can damage it.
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
/** A split index lets git write only the entries that changed. */
const CONFIG = `[core]
quotePath = false
compression = 1
splitIndex = true
[splitIndex]
sharedIndexExpire = never
[index]
version = 4
[gc]
auto = 0
`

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
  options: RunOptions = {},
): Effect.Effect<Output, WeftError> =>
  run('git', args, {
    ...options,
    name: `git ${args[0]}`,
    cwd: store,
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('GIT_'))),
      ...WEFT_IDENTITY,
      GIT_DIR: store,
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_LITERAL_PATHSPECS: '1',
      ...options.env,
    },
  })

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

/** Removes all text that is not in one of the `live` snapshots. The database, not a ref, says what is live. */
export const sweepStore = Effect.fnUntraced(function* (place: Store, live: readonly string[]) {
  if (live.length === 0) return yield* onDisk(() => rm(place.store, { recursive: true, force: true }))
  yield* onDisk(async () => {
    await rm(join(place.store, 'indexes'), { recursive: true, force: true })
    for (const name of await readdir(place.store))
      if (name.startsWith('sharedindex.')) await rm(join(place.store, name))
    await writeFile(join(place.store, 'packed-refs'), live.map((id) => `${id} refs/live/${id}\n`).join(''))
  })
  yield* inStore(place, ['repack', '-a', '-d', '-q', '--window=0', '--no-write-bitmap-index'])
  yield* inStore(place, ['prune'])
})
