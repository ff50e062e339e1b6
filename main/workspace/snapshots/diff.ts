import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { FileChange } from '../../../common/transcript/index.ts'
import { pathsOf } from '../../../common/workspace.ts'
import { fieldsOf, type Output } from '../git/run.ts'
import { uncoveredBy } from './snapshot.ts'
import { inStore, type Store } from './store.ts'

/** A file's content and git mode. */
export interface Version {
  readonly mode: string
  readonly id: string
}
export const LINK = '120000'

/** A side is missing where the file does not exist. */
export interface Edit {
  readonly path: string
  readonly before?: Version
  readonly after?: Version
}

export const sameVersion = (a?: Version, b?: Version): boolean => a?.id === b?.id && a?.mode === b?.mode

const versionOf = (mode = '', id = ''): Version | undefined => (mode === '000000' ? undefined : { mode, id })

export const RAW_DIFF = ['diff-tree', '-r', '-z', '--raw', '--no-renames']

export function readRawDiff(output: Output): Edit[] {
  const edits: Edit[] = []
  const fields = fieldsOf(output)
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = (fields[at] ?? '').slice(1).split(' ')
    edits.push({ path: fields[at + 1] ?? '', before: versionOf(oldMode, oldId), after: versionOf(newMode, newId) })
  }
  return edits
}

/** Every difference between two snapshots, whether or not both cover the file. */
export const rawEdits = (store: Store, from: string, to: string): Effect.Effect<Edit[], WeftError> =>
  from === to ? Effect.succeed([]) : Effect.map(inStore(store, [...RAW_DIFF, from, to]), readRawDiff)

/** What really changed. A file that only entered or left the cover, as when .gitignore changes, was not added or deleted. */
export const editsBetween = Effect.fnUntraced(function* (store: Store, from: string, to: string) {
  const edits = yield* rawEdits(store, from, to)
  if (edits.every(({ before, after }) => before && after)) return edits
  const [hiddenBefore, hiddenAfter] = yield* Effect.all([uncoveredBy(store, from), uncoveredBy(store, to)], {
    concurrency: 2,
  })
  return edits.filter(({ path, before, after }) => (before || !hiddenBefore(path)) && (after || !hiddenAfter(path)))
})

export const COUNTING_DIFF = ['diff-tree', '-r', '-z', '--numstat', '-M']

/** Describes some edits for people: with line counts, and with renames paired. */
export function readCountingDiff(output: Output, edits: readonly Edit[]): FileChange[] {
  const files: FileChange[] = []
  const wanted = new Map(edits.map((edit) => [edit.path, edit]))
  const fields = fieldsOf(output).values()
  for (const field of fields) {
    const [, added = '', removed = '', name = ''] = /^(\S+)\t(\S+)\t(.*)$/s.exec(field) ?? []
    const counts = { added: Number(added) || 0, removed: Number(removed) || 0, ...(added === '-' && { binary: true }) }
    const names = name ? [name] : [fields.next().value ?? '', fields.next().value ?? '']
    const [edit, renamed] = names.flatMap((path) => wanted.get(path) ?? [])
    if (edit && renamed) files.push({ path: renamed.path, from: edit.path, status: 'renamed', ...counts })
    else if (edit) {
      files.push({ path: edit.path, status: !edit.before ? 'added' : edit.after ? 'modified' : 'deleted', ...counts })
    }
  }
  return files
}

export const describeEdits = (
  store: Store,
  from: string,
  to: string,
  edits: readonly Edit[],
): Effect.Effect<FileChange[], WeftError> =>
  edits.length === 0
    ? Effect.succeed([])
    : Effect.map(inStore(store, [...COUNTING_DIFF, from, to]), (output) => readCountingDiff(output, edits))

export const PATCH_LIMIT = 4 * 2 ** 20

export const patchOf = (
  store: Store,
  from: string,
  to: string,
  paths: readonly string[],
): Effect.Effect<string, WeftError> =>
  Effect.map(inStore(store, ['diff-tree', '-p', '-M', from, to, '--', ...paths], { limit: PATCH_LIMIT }), (output) =>
    output.cut ? output.text.slice(0, output.text.lastIndexOf('\n') + 1) : output.text,
  )

/** Git quotes a name that has a tab, a line break, a quote or a backslash, and escapes those as JSON does. */
const inHeader = (name: string): string => (/[\t\n\r"\\]/.test(name) ? JSON.stringify(name) : name)

/** The names go on a command line, which on Windows holds 32,767 characters. */
const STORED = { files: 200, nameCharacters: 28_000, lines: 3000, fileCharacters: 128 * 1024, characters: 1024 * 1024 }

/** Adds as many patches as are fit to store with a turn. The rest can still be read from the snapshots. */
export const withPatches = Effect.fnUntraced(function* (
  store: Store,
  from: string,
  to: string,
  files: readonly FileChange[],
) {
  let roomForNames = STORED.nameCharacters
  const small = files
    .filter(({ binary, added, removed }) => !binary && added + removed > 0 && added + removed <= STORED.lines)
    .slice(0, STORED.files)
    .filter((file) => (roomForNames -= pathsOf(file).join().length) >= 0)
  if (small.length === 0) return files
  const whole = yield* patchOf(store, from, to, small.flatMap(pathsOf))
  const patches = new Map(whole.split(/^(?=diff --git )/m).map((patch) => [patch.slice(0, patch.indexOf('\n')), patch]))
  let room = STORED.characters
  return files.map((file): FileChange => {
    const patch = patches.get(`diff --git ${inHeader(`a/${file.from ?? file.path}`)} ${inHeader(`b/${file.path}`)}`)
    if (!patch || patch.length > Math.min(room, STORED.fileCharacters)) return file
    room -= patch.length
    return { ...file, patch }
  })
})
