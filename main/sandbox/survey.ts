import { statSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { Context, Effect, Exit, Layer, RcMap, Scope } from 'effect'
import { isSecretFile } from '../../common/secret-files.ts'
import { statOf } from '../paths.ts'
import { holdsSecret, type PathSet, type SandboxRules } from '../policy/index.ts'
import { isWithin } from '../processes/sandbox/index.ts'
import { SECRET_PLACES, SECRET_STORES } from './secrets.ts'
import { realPath, type Site } from './site.ts'
import { matcherOf, type Search, searchFor, Tree } from './tree.ts'

/** The searches that are kept up to date. One outlives its last user a little, for a restart or a check. */
export class Trees extends Context.Service<Trees, RcMap.RcMap<Search, Tree>>()('weft/Trees') {
  static readonly layer = Layer.effect(
    Trees,
    RcMap.make({
      lookup: (search: Search) =>
        Effect.acquireRelease(
          Effect.sync(() => new Tree(search)),
          (tree) => Effect.sync(() => tree.close()),
        ),
      idleTimeToLive: '30 seconds',
    }),
  )
}

/** What the rules and the names of files point to on the disk. Every path exists, and has its links resolved. */
export interface Findings {
  readonly secrets: readonly string[]
  readonly denied: readonly string[]
  readonly readOnly: readonly string[]
  readonly writable: readonly string[]
}

function searchesFor({ home, folder, checkout, branch }: Site, sets: readonly PathSet[]): Search[] {
  const secrets = true
  const roots = branch ? [folder, checkout] : [checkout]
  const isCovered = ({ base, glob }: PathSet, root: string): boolean => glob !== undefined && isWithin(root, base)
  const others = sets.filter((set) => !roots.some((root) => isCovered(set, root))).map(searchFor)
  // A folder of secrets may be a link to a repository of dotfiles.
  const places = SECRET_PLACES.map((name) => join(home, name))
  const linked = places.filter((place) => realPath(place) !== place)
  return [
    ...roots.map((root) => ({ root, secrets, sets: sets.filter((set) => isCovered(set, root)) })),
    { root: home, only: places.filter((place) => !place.endsWith('.ssh')), secrets, sets: [] },
    { root: join(home, '.ssh'), secrets, sets: [] },
    ...linked.map((root) => ({ root, only: [], secrets, sets: [] })),
    searchFor({ base: join(home, '.ssh') }),
    ...others,
  ]
}

/** Without the paths that another of them holds. */
function outermost(paths: readonly string[]): string[] {
  const all = new Set(paths)
  const isHeld = (path: string): boolean => dirname(path) !== path && (all.has(dirname(path)) || isHeld(dirname(path)))
  return [...all].filter((path) => !isHeld(path)).sort()
}

function pathsOf(sets: readonly PathSet[], found: readonly string[]): string[] {
  const paths = sets.flatMap((set) => (set.glob === undefined ? [set.base] : found.filter(matcherOf(set))))
  return outermost(paths.map(realPath).filter(statOf))
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile()
  } catch {
    return false
  }
}

/** A key that a repository keeps for its tests is no secret. */
export const isTestKeyPath = (root: string, path: string): boolean =>
  /test|spec|fixture|example|sample|mock|dummy/i.test(relative(root, path))

/**
 * Gives a function that looks at the disk. Unless `thorough`, it does not wait for the search of a large folder. Until
 * the scope closes, `onChange` hears when its answer may differ.
 */
export const surveyor = Effect.fnUntraced(function* (site: Site, onChange: () => void) {
  const trees = yield* Trees
  const scope = yield* Effect.scope
  let held = yield* Scope.fork(scope)

  return Effect.fnUntraced(function* (rules: SandboxRules, thorough = true): Effect.fn.Return<Findings> {
    const earlier = held
    held = yield* Scope.fork(scope)
    const listener = (): void => onChange()
    const listen = Effect.fnUntraced(function* (search: Search) {
      const inode = statOf(search.root)?.ino
      if (inode === undefined) return []
      const tree = yield* RcMap.get(trees, { ...search, inode })
      yield* Effect.promise(() => (thorough ? tree.current() : tree.glance()))
      tree.listeners.add(listener)
      yield* Effect.addFinalizer(() => Effect.sync(() => tree.listeners.delete(listener)))
      return [...tree.found].map((path) => ({ path, named: search.secrets }))
    })
    const searches = searchesFor(site, [...rules.denied, ...rules.readOnly, ...rules.writable])
    const all = yield* Scope.provide(Effect.forEach(searches, listen, { concurrency: 'unbounded' }), held)
    yield* Scope.close(earlier, Exit.void)

    const found = all.flat().map(({ path }) => path)
    const named = all
      .flat()
      .filter(({ path, named }) => named && isSecretFile(path) && isFile(path) && holdsSecret(path))
    const stores = SECRET_STORES.map((name) => join(site.home, name)).filter(statOf)
    return {
      secrets: outermost([...named.map(({ path }) => path), ...stores].map(realPath)),
      denied: pathsOf(rules.denied, found),
      readOnly: pathsOf(rules.readOnly, found),
      writable: pathsOf(rules.writable, found),
    }
  })
})
