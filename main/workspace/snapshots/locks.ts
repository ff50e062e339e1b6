import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { withFileLock } from '../../storage/file-lock.ts'
import { onDisk } from '../disk.ts'
import { digestOf, type Store } from './store.ts'

export type Guard = <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E | WeftError, R>

/** Checking out or reading a large repository takes minutes on a slow disk. */
export const PATIENCE_MS = 10 * 60_000

/** Locks lie beside the stores, since a store is removed while its lock is held. */
const lock =
  ({ store }: Store, name: string, shared = false): Guard =>
  (effect) => {
    const folder = join(store, '../../locks')
    return Effect.andThen(
      onDisk(() => mkdirSync(folder, { recursive: true, mode: 0o700 })),
      withFileLock(join(folder, digestOf(`${store} ${name}`)), { shared, patienceMs: PATIENCE_MS })(effect),
    )
  }

/** Held while a work tree is read or written. Take it after the others. */
export const holdingFiles = (site: Store & { root: string }): Guard => lock(site, site.root)

/** Held from taking a snapshot until the database names it, so that no sweep takes it for garbage. */
export const unswept = (place: Store): Guard => lock(place, 'sweep', true)
export const sweeping = (place: Store): Guard => lock(place, 'sweep')

export const creating = (place: Store): Guard => lock(place, 'create')
export const repacking = (place: Store): Guard => lock(place, 'repack')
