import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { FileSides } from '../../../common/tasks.ts'
import { applyUndoably, requireUnchanged } from '../checkpoints/record.ts'
import { Sites } from '../sites.ts'
import { type Edit, PATCH_LIMIT, rawEdits, type Version } from '../snapshots/diff.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import { inStore, type Store } from '../snapshots/store.ts'
import { filesOfTask, isOnDisk, requireIdle } from './files.ts'
import { authorOf, type TaskRecord } from './rows.ts'

/** One file of a change set. A renamed file had `oldPath`. */
interface ShownFile {
  readonly from: string
  readonly to: string
  readonly path: string
  readonly oldPath?: string
}

interface Lines {
  readonly start: number
  readonly count: number
}

const editsOf = Effect.fnUntraced(function* (store: Store, { from, to, path, oldPath = path }: ShownFile) {
  const edits = (yield* rawEdits(store, from, to)).filter((edit) => edit.path === path || edit.path === oldPath)
  const [before, after] = [
    edits.find((edit) => edit.path === oldPath)?.before,
    edits.find((edit) => edit.path === path)?.after,
  ]
  return { edits, before, after }
})

export const sidesOf = Effect.fnUntraced(function* (task: TaskRecord, file: ShownFile) {
  const { site } = yield* filesOfTask(task)
  const { before, after } = yield* editsOf(site, file)
  const textOf = Effect.fnUntraced(function* (version?: Version) {
    const output = version && (yield* inStore(site, ['cat-file', 'blob', version.id], { limit: PATCH_LIMIT }))
    return !output || output.cut || output.bytes.includes(0) ? null : output.text
  })
  const sides: FileSides = { before: yield* textOf(before), after: yield* textOf(after) }
  return sides
})

/** `after`, with the changes that touch `lines` taken back. Latin-1 keeps every byte, whatever the file's encoding. */
const withoutHunks = Effect.fnUntraced(function* (
  store: Store,
  before: Version,
  after: Version,
  { start, count }: Lines,
) {
  const [old = [], lines = []] = yield* Effect.forEach([before, after], ({ id }) =>
    Effect.map(
      inStore(store, ['cat-file', 'blob', id]),
      ({ bytes }): string[] => bytes.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [],
    ),
  )
  // With context, as the window got it. Git may place the same change on other lines when it prints none.
  const { bytes } = yield* inStore(store, ['diff', before.id, after.id])
  const result: string[] = []
  let [oldAt, newAt] = [0, 0]
  for (const [, oldStart = '', oldCount, body = ''] of bytes
    .toString('latin1')
    .matchAll(/(?<=\n)@@ -(\d+)(?:,(\d+))?[^\n]*\n((?:[ +\\-][^\n]*\n)*)/g)) {
    const skipped = Number(oldStart) - (oldCount === '0' ? 0 : 1) - oldAt
    result.push(lines.slice(newAt, newAt + skipped).join(''))
    ;[oldAt, newAt] = [oldAt + skipped, newAt + skipped]
    const marks = body
      .split('\n')
      .map((line) => line.charAt(0))
      .join('')
      .replaceAll('\\', '')
    for (const [run] of marks.matchAll(/ +|[+-]+/g)) {
      const [removed, added] = [run.replaceAll('+', '').length, run.replaceAll('-', '').length]
      const isChosen = newAt + 1 >= start && newAt + 1 + added <= start + count
      result.push((isChosen ? old.slice(oldAt, oldAt + removed) : lines.slice(newAt, newAt + added)).join(''))
      ;[oldAt, newAt] = [oldAt + removed, newAt + added]
    }
  }
  const input = Buffer.from(result.join('') + lines.slice(newAt).join(''), 'latin1')
  const version: Version = {
    mode: after.mode,
    id: (yield* inStore(store, ['hash-object', '-w', '--stdin'], { input })).text.trim(),
  }
  return version
})

/** Takes back some lines of a file, or all of its change. Gives the checkpoint that undoes that. */
export const revert = Effect.fnUntraced(function* (task: TaskRecord, file: ShownFile & { readonly lines?: Lines }) {
  const { site, worktree } = yield* filesOfTask(task)
  if (worktree && !isOnDisk(worktree)) {
    return yield* new WeftError({ message: 'The worktree has been cleaned up. Continue brings it back.' })
  }
  yield* requireIdle(task)
  return yield* Effect.gen(function* () {
    const { edits: shown, before, after } = yield* editsOf(site, file)
    const now = yield* takeSnapshot(site)
    yield* requireUnchanged(site, file.to, now, new Set(shown.map(({ path }) => path)))
    const edits: Edit[] =
      file.lines && before && after
        ? [{ path: file.path, before: after, after: yield* withoutHunks(site, before, after, file.lines) }]
        : shown.map((edit) => ({ path: edit.path, before: edit.after, after: edit.before }))
    if (edits.length === 0 || (file.lines && edits[0]?.after?.id === after?.id)) {
      return yield* new WeftError({ message: `${file.path} has no change there to take back.` })
    }
    const label = `Revert in ${file.path}`
    return yield* applyUndoably(site, { sessionId: authorOf(task), kind: 'rewind', label, before: now }, edits)
  }).pipe((yield* Sites).locked(site))
})
