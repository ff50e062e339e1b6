import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { Conflict } from '../../../common/workspace.ts'
import { onDisk } from '../disk.ts'
import { obstructed } from './apply.ts'
import { describeEdits, type Edit, LINK, rawEdits, sameVersion, type Version } from './diff.ts'
import { uncoveredBy } from './snapshot.ts'
import { inStore, type Site, type Store } from './store.ts'

const EXCERPT_LIMIT = 6000
export const IN_THE_WAY = 'Another file in your folder is in the way.'
const UNCOVERED = 'An ignored, secret or very large file in your folder is in the way.'

const clashesIn = (merged: string): string =>
  [...merged.matchAll(/^<{7} [^]*?^>{7} .*$/gm)]
    .map(([clash]) => clash)
    .join('\n…\n')
    .slice(0, EXCERPT_LIMIT)

const mergeFile = Effect.fnUntraced(function* (
  place: Store,
  ours: Version,
  base: Version | undefined,
  theirs: Version,
): Effect.fn.Return<Version | Omit<Conflict, 'path'>, WeftError> {
  const mode = ours.mode === base?.mode ? theirs.mode : ours.mode
  const sides = [ours, base, theirs]
  const unmergeable = { reason: 'Both changed it, and it is not text that can be merged.' }
  if (sides.some((side) => side?.mode === LINK)) return unmergeable
  if (theirs.id === base?.id || theirs.id === ours.id) return { mode, id: ours.id }
  if (ours.id === base?.id) return { mode, id: theirs.id }

  const files = sides.map((_, index) => join(place.store, `merging-${index}`))
  for (const [index, side] of sides.entries()) {
    const content = side ? (yield* inStore(place, ['cat-file', 'blob', side.id])).bytes : ''
    yield* onDisk(() => writeFile(files[index] ?? '', content))
  }
  const labels = ['-L', 'your folder', '-L', 'before', '-L', 'the session']
  // The status counts the conflicts, up to 127. Past that, git found a binary file.
  const merged = yield* inStore(place, ['merge-file', '--stdout', ...labels, ...files], { accept: () => true })
  yield* onDisk(() => Promise.all(files.map((file) => rm(file))))
  if (merged.status > 127) return unmergeable
  if (merged.status > 0) {
    return { reason: base ? 'Both changed the same lines.' : 'Both added it.', excerpt: clashesIn(merged.text) }
  }
  const written = yield* inStore(place, ['hash-object', '-w', '--stdin'], { input: merged.bytes })
  return { mode, id: written.text.trim() }
})

/**
 * Works out how to bring `incoming`, which happened between the snapshots `base` and `theirs`, into a site whose files
 * are the snapshot `ours`. It writes nothing there.
 */
export const planMerge = Effect.fnUntraced(function* (
  site: Site,
  { base, ours, theirs }: Record<'base' | 'ours' | 'theirs', string>,
  incoming: readonly Edit[],
) {
  const local = new Map((yield* rawEdits(site, base, ours)).map((edit) => [edit.path, edit]))
  const isUncovered = yield* uncoveredBy(site, ours)
  const pending = new Map(incoming.map((edit) => [edit.path, edit]))
  const edits: Edit[] = []
  const conflicts: Conflict[] = []

  // The user's edits follow a file that the session renamed.
  for (const { from = '', path } of yield* describeEdits(site, base, theirs, incoming)) {
    const { before, after: edited } = local.get(from) ?? {}
    const renamed = pending.get(path)?.after
    if (!edited || !renamed || local.has(path)) continue
    pending.delete(from)
    pending.delete(path)
    const merged = yield* mergeFile(site, edited, before, renamed)
    if ('reason' in merged) conflicts.push({ path: from, ...merged })
    else edits.push({ path: from, before: edited }, { path, after: merged })
  }

  for (const edit of pending.values()) {
    const { path, before, after } = edit
    const present = local.get(path)?.after
    if (!local.has(path)) edits.push(edit)
    else if (!present && isUncovered(path)) conflicts.push({ path, reason: UNCOVERED })
    else if (sameVersion(present, after)) continue
    else if (!present) conflicts.push({ path, reason: 'The session changed it, but your folder no longer has it.' })
    else if (!after) conflicts.push({ path, reason: 'The session deleted it, but it has changed in your folder.' })
    else {
      const merged = yield* mergeFile(site, present, before, after)
      if ('reason' in merged) conflicts.push({ path, ...merged })
      else if (!sameVersion(merged, present)) edits.push({ path, before: present, after: merged })
    }
  }
  for (const path of yield* onDisk(() => obstructed(site.root, edits))) {
    conflicts.push({ path, reason: isUncovered(path) ? UNCOVERED : IN_THE_WAY })
  }
  return { edits, conflicts }
})
