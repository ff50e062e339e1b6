import { Cache, Effect } from 'effect'
import { type LineChange, readHunkHeader } from '../../common/line-change.ts'
import type { Comment } from '../../common/reviews.ts'
import { describeEdits, inStore, rawEdits, type Site } from '../workspace/index.ts'
import type { StoredComment } from './rows.ts'

/** What became of one file between two snapshots. */
interface Trace {
  readonly path: string
  /** Missing when the file is gone. */
  readonly changes?: readonly LineChange[]
}

/** Where a line is after `changes`. One that was itself changed or removed gives the nearest line, and is outdated. */
function followLine(line: number, changes: readonly LineChange[]): Pick<Comment, 'line' | 'outdated'> {
  const last = changes.findLast(({ oldStart }) => oldStart <= line)
  if (!last) return { line }
  const { oldStart, oldCount, newStart, newCount } = last
  const offset = line - oldStart
  if (offset >= oldCount) return { line: newStart + newCount + offset - oldCount }
  return { line: Math.max(1, newStart + Math.min(offset, newCount - 1)), outdated: true }
}

const trace = Effect.fnUntraced(function* (site: Site, from: string, to: string, oldPath: string) {
  const edits = yield* rawEdits(site, from, to)
  const edit = edits.find(({ path }) => path === oldPath)
  const renamed =
    edit && !edit.after
      ? (yield* describeEdits(site, from, to, edits)).find((file) => file.from === oldPath)
      : undefined
  const path = renamed?.path ?? oldPath
  const after = edits.find((other) => other.path === path)?.after
  const found: Trace = { path, changes: edit ? undefined : [] }
  if (!edit?.before || !after) return found
  const { text } = yield* inStore(site, ['diff', '--unified=0', edit.before.id, after.id])
  return { path, changes: text.split('\n').flatMap((line) => readHunkHeader(line) ?? []) }
})

/** Gives a function that moves comments to where their lines are in the diff between two snapshots. */
export const followerFor = Effect.fnUntraced(function* (site: Site, diff: Readonly<Record<'from' | 'to', string>>) {
  const traces = yield* Cache.make({
    capacity: 1000,
    lookup: (key: readonly [from: string, to: string, path: string]) =>
      // A snapshot that is gone leaves the comment where it was made, marked as outdated.
      Effect.orElseSucceed(trace(site, ...key), (): Trace => ({ path: key[2] })),
  })
  return Effect.fnUntraced(function* ({ snapshot, ...comment }: StoredComment) {
    const { side, line } = comment
    const target = side === 'new' ? diff.to : diff.from
    const { path, changes } = yield* Cache.get(traces, [snapshot ?? target, target, comment.path])
    const placed: Comment = { ...comment, path, ...(changes ? followLine(line, changes) : { outdated: true }) }
    return placed
  })
})
