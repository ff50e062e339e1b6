import { existsSync, mkdirSync, readdirSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Context, Effect, Layer, Semaphore } from 'effect'
import { WeftError } from '../../common/errors.ts'
import { TerminalEnvironment } from '../processes/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { withFileLock } from '../storage/file-lock.ts'
import { onDisk } from './disk.ts'
import { findRoot } from './git/repository.ts'
import { ask, git } from './git/run.ts'
import { dropHeld, intentFile, rollBack } from './snapshots/apply.ts'
import { type Guard, PATIENCE_MS, unswept } from './snapshots/locks.ts'
import { digestOf, type Site, type Store } from './snapshots/store.ts'

const make = Effect.gen(function* () {
  const dataFolder = yield* DataFolder
  const environment = yield* TerminalEnvironment
  const stores = dataFolder.path('checkpoints', 'v1')
  const queues = new Map<string, Semaphore.Semaphore>()
  const usable = new Set<string>()

  const fileLock =
    (name: string, patienceMs: number): Guard =>
    (effect) => {
      const lock = dataFolder.path('checkpoints', 'locks', digestOf(name))
      const folder = onDisk(() => mkdirSync(dirname(lock), { recursive: true, mode: 0o700 }))
      return Effect.andThen(folder, withFileLock(lock, { patienceMs })(effect))
    }

  // This process's own callers queue in order. The file lock, which gives up in the end, is for other processes.
  const exclusive =
    (name: string, patienceMs = PATIENCE_MS): Guard =>
    (effect) => {
      const queue = queues.get(name) ?? Semaphore.makeUnsafe(1)
      queues.set(name, queue)
      return queue.withPermits(1)(fileLock(name, patienceMs)(effect))
    }

  const ifFree: Sites['Service']['ifFree'] = (name) => (effect) =>
    Effect.flatMap(Effect.option(fileLock(name, 0)(Effect.exit(effect))), (ran) =>
      ran._tag === 'Some' ? Effect.asVoid(ran.value) : Effect.void,
    )

  // Whoever gets the lock and finds an application under way knows that its process has died.
  const locked =
    (place: Store): Guard =>
    (effect) =>
      exclusive(place.store)(
        Effect.andThen(rollBack(place), effect).pipe(Effect.ensuring(Effect.ignore(onDisk(() => dropHeld(place))))),
      )

  const reading =
    (place: Store): Guard =>
    (effect) =>
      Effect.andThen(
        Effect.suspend(() => (existsSync(intentFile(place.store)) ? locked(place)(Effect.void) : Effect.void)),
        unswept(place)(effect),
      )

  const at: Sites['Service']['at'] = ({ root, origin, project, gitFolder }) =>
    Effect.map(environment.forPrograms(existsSync(project) ? project : undefined), (env) => ({
      root,
      origin,
      gitFolder,
      env,
      store: join(stores, digestOf(origin)),
      dataFolder: dataFolder.root,
    }))

  const inFolder = Effect.fnUntraced(function* (folder: string) {
    const root = yield* findRoot(folder)
    const site = yield* at({ root, origin: root, project: folder })
    if (usable.has(folder)) return site
    if (realpathSync(folder) === root) yield* git(site, ['rev-parse', '--show-toplevel'])
    else if (yield* ask({ root: folder, env: site.env }, 'check-ignore', '.')) {
      return yield* new WeftError({ message: `${folder} is ignored by the git repository at ${root}.` })
    }
    usable.add(folder)
    return site
  })

  for (const name of existsSync(stores) ? readdirSync(stores) : []) {
    const store = join(stores, name)
    if (!existsSync(intentFile(store))) continue
    yield* locked({ store, env: yield* environment.forPrograms() })(Effect.void).pipe(
      Effect.catch(({ message }) => Effect.logWarning(`An unfinished keep or rewind is not yet undone: ${message}`)),
    )
  }

  return Sites.of({ at, inFolder, locked, reading, exclusive, ifFree, turns: new Set() })
})

/** Finds the work trees that sessions use, and orders the work that is done on them. */
export class Sites extends Context.Service<
  Sites,
  {
    at(place: Record<'root' | 'origin' | 'project', string> & { readonly gitFolder?: string }): Effect.Effect<Site>
    /** Fails with the reason when a folder has no git features. */
    inFolder(folder: string): Effect.Effect<Site, WeftError>
    /** Holds a store against all other users, once anything that a dead one left half applied is undone. */
    locked(place: Store): Guard
    /** Enough for taking a snapshot and recording it. It waits for nobody but a sweep or a change of files. */
    reading(place: Store): Guard
    /** The lock of that name, in all processes. A worktree's is named by its folder. */
    exclusive(name: string, patienceMs?: number): Guard
    /** Does nothing while somebody holds the lock. */
    ifFree(name: string): <E, R>(effect: Effect.Effect<unknown, E, R>) => Effect.Effect<void, E, R>
    /** The sessions of this process that are in a turn. */
    readonly turns: Set<string>
  }
>()('weft/Sites') {
  static readonly layer = Layer.effect(Sites, make)
}
