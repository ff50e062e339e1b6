import { existsSync, readdirSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { writeFileAtomically } from '../../storage/write-file.ts'
import { onDisk, statOf } from '../disk.ts'
import { borrowedBy } from './borrow.ts'
import { repacking, sweeping } from './locks.ts'
import { inStore, type Store } from './store.ts'
import { latestIn, trackersOf } from './tracker.ts'

/** Past any of these figures of `git count-objects`, a store is packed. Its size is in KiB. */
const UNTIDY = { count: 3000, size: 8 * 1024, packs: 20 }
const REPACK = ['repack', '-a', '-d', '-q', '-n', '--no-write-bitmap-index', '--threads=1', '--window-memory=256m']

const entriesOf = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []

const remove = (paths: readonly string[]): Effect.Effect<unknown, WeftError> =>
  onDisk(() => Promise.all(paths.map((path) => rm(path, { recursive: true, force: true }))))

/** Once the user's git has replaced a pack, the store's link to it is all that keeps it on the disk. */
export const holdsDiscardedPacks = (place: Store): boolean =>
  entriesOf(join(borrowedBy(place), 'pack')).some((file) => statOf(file)?.nlink === 1)

/** The database, not a ref, says which snapshots are live. Refs are written for git alone, when it needs them. */
type Live<R> = Effect.Effect<readonly string[], WeftError, R>

const writeRefs = ({ store }: Store, ids: readonly string[]): Effect.Effect<void, WeftError> =>
  onDisk(() => writeFileAtomically(join(store, 'packed-refs'), ids.map((id) => `${id} refs/live/${id}\n`).join('')))

/** Stores the versions of a file as differences. It removes no object, so snapshots can be taken meanwhile. */
export const compactStore = <R>(place: Store, live: Live<R>): Effect.Effect<void, WeftError, R> =>
  Effect.gen(function* () {
    if (!existsSync(place.store)) return
    const isOfRemovedFolder = (tracker: string): boolean => !existsSync(latestIn(tracker)?.root ?? tracker)
    yield* remove(entriesOf(trackersOf(place)).filter(isOfRemovedFolder))
    const { text } = yield* inStore(place, ['count-objects', '-v'])
    const figure = (name: string): number => Number(new RegExp(`^${name}: (\\d+)`, 'm').exec(text)?.[1])
    if (Object.entries(UNTIDY).every(([name, limit]) => figure(name) <= limit)) return
    yield* writeRefs(place, yield* live)
    yield* inStore(place, [...REPACK, '--local', '--keep-unreachable'])
  }).pipe(repacking(place))

/** Removes all text that is not in a live snapshot. */
export const sweepStore = <R>(place: Store, live: Live<R>): Effect.Effect<void, WeftError, R> =>
  Effect.gen(function* () {
    const ids = yield* live
    if (ids.length === 0) return yield* remove([place.store])
    // An index names files that are about to go. Released versions kept theirs at the top of the store.
    yield* remove(entriesOf(place.store).filter((path) => /[\\/](trackers|indexes|sharedindex\.\w+)$/.test(path)))
    yield* writeRefs(place, ids)
    const keepBorrowing = !holdsDiscardedPacks(place)
    yield* inStore(place, [...REPACK, ...(keepBorrowing ? ['--local'] : [])])
    if (!keepBorrowing) yield* remove(entriesOf(borrowedBy(place)))
    yield* inStore(place, ['prune'])
  }).pipe(Effect.uninterruptible, sweeping(place), repacking(place))
