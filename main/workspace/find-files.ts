import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { Cache, Context, Effect, Layer } from 'effect'
import type { FoundFile } from '../../common/workspace.ts'
import { fieldsOf, git } from './git/run.ts'
import { rankPaths } from './rank-paths.ts'
import { Sites } from './sites.ts'

const RESULTS = 50
const WALK = { files: 100_000, ms: 1000 }
const UNINTERESTING = /^(node_modules|__pycache__|venv|Library|AppData|\..*)$/

/** Outside git: the files nearest to the top first, for as long as the limits allow. */
async function walk(folder: string): Promise<string[]> {
  const deadline = Date.now() + WALK.ms
  const paths: string[] = []
  const prefixes = ['']
  for (const prefix of prefixes) {
    for (const entry of await readdir(join(folder, prefix), { withFileTypes: true }).catch(() => [])) {
      if (!entry.isDirectory()) paths.push(prefix + entry.name)
      else if (!UNINTERESTING.test(entry.name)) prefixes.push(`${prefix}${entry.name}/`)
    }
    if (paths.length > WALK.files || Date.now() > deadline) break
  }
  return paths
}

const make = Effect.gen(function* () {
  const sites = yield* Sites
  const list = Effect.fnUntraced(function* (folder: string) {
    const checkout = { root: folder, env: (yield* sites.inFolder(folder)).env }
    const listing = (...options: string[]): ReturnType<typeof git> =>
      git(checkout, ['ls-files', '-z', ...options], { limit: 64 * 2 ** 20 })
    const [tracked, untracked, deleted] = yield* Effect.all(
      [listing('--recurse-submodules'), listing('--others', '--exclude-standard'), listing('--deleted')],
      { concurrency: 3 },
    )
    const gone = new Set(fieldsOf(deleted))
    return [...new Set([...fieldsOf(tracked), ...fieldsOf(untracked)])].filter((path) => !gone.has(path))
  })
  // One listing serves all the keystrokes of a mention.
  const listings = yield* Cache.make({
    capacity: 8,
    timeToLive: '5 seconds',
    lookup: (folder: string) =>
      list(folder).pipe(
        Effect.catch(() => Effect.promise(() => walk(folder))),
        Effect.map(rankPaths),
      ),
  })
  return FileFinder.of({
    find: (folder, query, model = folder) =>
      Effect.map(Cache.get(listings, model), (best) =>
        best(query, RESULTS).map((path) => ({ path, absolute: join(folder, path) })),
      ),
  })
})

/** Looks files up for @-mentions. */
export class FileFinder extends Context.Service<
  FileFinder,
  {
    /** `model` is listed in place of a folder that is not there now, such as a closed worktree. */
    find(folder: string, query: string, model?: string): Effect.Effect<readonly FoundFile[]>
  }
>()('weft/FileFinder') {
  static readonly layer = Layer.effect(FileFinder, make)
}
