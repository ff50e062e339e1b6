import { statSync } from 'node:fs'
import { join, relative } from 'node:path'
import { Context, Effect, Exit, Layer, RcMap, Scope } from 'effect'
import { isSecretFile } from '../../common/secret-files.ts'
import { holdsSecret, type PathSet, type SandboxRules } from '../policy/index.ts'
import { isWithin } from '../processes/sandbox/index.ts'
import { SECRET_PLACES, SECRET_STORES } from './secrets.ts'
import { realPath, type Site } from './site.ts'
import { matcherOf, type Search, searchFor, statOf, Tree } from './tree.ts'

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

function searchesFor({ home, folder, checkout, branch }: Site, sets: readonly PathSet[], secrets: boolean): Search[] {
  const roots = branch ? [folder, checkout] : [checkout]
  const isCovered = ({ base, glob }: PathSet, root: string): boolean => glob !== undefined && isWithin(root, base)
  const others = sets.filter((set) => !secrets || !roots.some((root) => isCovered(set, root))).map(searchFor)
  if (!secrets) return others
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
const outermost = (paths: readonly string[]): string[] =>
  [...new Set(paths)]
    .map((path) => join(path, '/'))
    .sort()
    .reduce<string[]>((kept, path) => (path.startsWith(kept.at(-1) ?? '\0') ? kept : (kept.push(path), kept)), [])
    .map((path) => join(path, '.'))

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

/** Gives a function that looks at the disk. Until the scope closes, `onChange` hears when its answer may differ. */
export const surveyor = Effect.fnUntraced(function* (site: Site, onChange: () => void, secrets = true) {
  const trees = yield* Trees
  const scope = yield* Effect.scope
  let held = yield* Scope.fork(scope)

  return Effect.fnUntraced(function* (rules: SandboxRules): Effect.fn.Return<Findings> {
    const earlier = held
    held = yield* Scope.fork(scope)
    const listener = (): void => onChange()
    const listen = Effect.fnUntraced(function* (search: Search) {
      const inode = statOf(search.root)?.ino
      if (inode === undefined) return []
      const tree = yield* RcMap.get(trees, { ...search, inode })
      yield* Effect.promise(() => tree.current())
      tree.listeners.add(listener)
      yield* Effect.addFinalizer(() => Effect.sync(() => tree.listeners.delete(listener)))
      return [...tree.found].map((path) => ({ path, named: search.secrets }))
    })
    const searches = searchesFor(site, [...rules.denied, ...rules.readOnly, ...rules.writable], secrets)
    const all = yield* Scope.provide(Effect.forEach(searches, listen, { concurrency: 'unbounded' }), held)
    yield* Scope.close(earlier, Exit.void)

    const found = all.flat().map(({ path }) => path)
    const named = all
      .flat()
      .filter(({ path, named }) => named && isSecretFile(path) && isFile(path) && holdsSecret(path))
    const stores = secrets ? SECRET_STORES.map((name) => join(site.home, name)).filter(statOf) : []
    return {
      secrets: outermost([...named.map(({ path }) => path), ...stores].map(realPath)),
      denied: pathsOf(rules.denied, found),
      readOnly: pathsOf(rules.readOnly, found),
      writable: pathsOf(rules.writable, found),
    }
  })
})
