import { Effect, Semaphore } from 'effect'
import { DiskContract } from '../../common/contract/disk.ts'
import { WeftError } from '../../common/errors.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { measure } from './files.ts'
import { listParts } from './parts.ts'

const measureParts = Effect.gen(function* () {
  const data = yield* DataFolder
  const parts = yield* listParts
  const roots = data.worktrees === data.path('worktrees') ? [data.root] : [data.root, data.worktrees]
  const owners = parts.map(({ path }) => path)
  const sizes = yield* Effect.promise((signal) => measure(roots, owners, signal))
  return parts
    .map(({ clear: _clear, ...part }) => ({ ...part, bytes: sizes.get(part.path) ?? 0 }))
    .sort((a, b) => b.bytes - a.bytes)
})

const clearParts = Effect.fnUntraced(function* (paths: readonly string[]) {
  const parts = yield* listParts
  for (const path of paths) {
    const clear = parts.find((part) => part.path === path)?.clear
    yield* clear ?? new WeftError({ message: `${path} cannot be cleared: it has gone, or Weft still needs it.` })
  }
})

export const DiskHandlers = DiskContract.toLayer(
  Effect.map(Semaphore.make(1), (oneAtATime) => ({
    'disk.parts': () => measureParts,
    'disk.clear': ({ paths }) => oneAtATime.withPermits(1)(clearParts(paths)),
  })),
)
