import { isAbsolute, sep } from 'node:path'
import { type FileDiff, type ToolDetail, ToolKind } from '../../../common/transcript/index.ts'
import type { CallFacts, Dialect, ReportedCall } from '../profiles/dialect.ts'
import { defined, type Json, number, object, objects, oneOf, string, strings } from '../wire/json.ts'

export type Location = NonNullable<ToolDetail['locations']>[number]

export interface CallDescription {
  readonly toolName: string
  readonly title?: string
  readonly input?: unknown
  readonly detail: ToolDetail
}

const FILE_KINDS: readonly ToolKind[] = ['read', 'edit', 'delete', 'move', 'search']
const PATH_KEYS = [
  'path',
  'file_path',
  'filePath',
  'filepath',
  'fileName',
  'absolute_path',
  'notebook_path',
  'dir_path',
]
const MOVE_KEYS = ['source', 'destination', 'from', 'to', 'old_path', 'new_path']
const FOLDER_KEYS = ['cwd', 'workdir', 'directory', 'dir_path']
/** File editors in the style of Anthropic's have an argument named `command` that picks the operation. */
const EDITOR_OPERATIONS = ['view', 'create', 'str_replace', 'insert', 'undo_edit']

/** `..` is left in place: where it leads depends on the links before it. */
const absolute = (cwd: string, path: string): string =>
  isAbsolute(path) || /^~([/\\]|$)/.test(path)
    ? path
    : `${cwd.replace(/[/\\]$/, '')}${sep}${path.replace(/^\.[/\\]/, '')}`

export const locationsIn = (locations: unknown, cwd: string): Location[] =>
  objects(locations).flatMap(({ path, line }) =>
    typeof path === 'string' && path ? [defined({ path: absolute(cwd, path), line: number(line) })] : [],
  )

/** Most agents give a new file an empty old text instead of none. */
export const diffsIn = (content: readonly Json[], cwd: string): FileDiff[] =>
  content.flatMap(({ type, path, oldText, newText }) =>
    type === 'diff' && typeof path === 'string'
      ? [{ path: absolute(cwd, path), oldText: string(oldText) || null, newText: string(newText) ?? '' }]
      : [],
  )

function quote(value: unknown): string {
  const word = string(value) ?? JSON.stringify(value)
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`
}

function commandIn(input: Json, kind: ToolKind | undefined): string | undefined {
  const command = input.command ?? (kind === 'execute' ? input.cmd : undefined)
  if (Array.isArray(command)) return command.map(quote).join(' ') || undefined
  if (typeof command !== 'string' || command === '') return undefined
  if (kind !== 'execute' && 'path' in input && EDITOR_OPERATIONS.includes(command)) return undefined
  return Array.isArray(input.args) ? [command, ...input.args.map(quote)].join(' ') : command
}

/** A call that carries a command runs it, and one that carries a diff changes a file, however harmless its label. */
function kindOf(stated: ToolKind | undefined, command: string | undefined, diffs: readonly FileDiff[]): ToolKind {
  if (stated && !['read', 'search', 'think'].includes(stated)) return stated
  if (command !== undefined) return 'execute'
  return diffs.length > 0 ? 'edit' : (stated ?? 'other')
}

const valuesAt = (input: Json, keys: readonly string[]): string[] =>
  strings(keys.map((key) => input[key])).filter(Boolean)

function pathsOf(kind: ToolKind, input: Json, facts: CallFacts): string[] {
  const named = FILE_KINDS.includes(kind) ? [...valuesAt(input, PATH_KEYS), ...strings(input.paths)] : []
  return [...named, ...(kind === 'move' ? valuesAt(input, MOVE_KEYS) : []), ...(facts.paths ?? [])]
}

/** Puts a call in the same terms for every agent. */
export function describeCall(
  call: ReportedCall & { readonly locations: readonly Location[]; readonly diffs: readonly FileDiff[] },
  dialect: Dialect,
  sessionCwd: string,
  subagentCwd?: string,
): CallDescription {
  const base = subagentCwd ?? sessionCwd
  const facts = dialect.describe?.(call) ?? {}
  const input = object(call.rawInput)
  const stated = facts.kind ?? oneOf(ToolKind.literals, call.kind)
  const command = facts.command ?? commandIn(input, stated)
  const kind = kindOf(stated, command, call.diffs)
  const folder = kind === 'execute' ? (facts.cwd ?? valuesAt(input, FOLDER_KEYS)[0] ?? subagentCwd) : undefined
  const cwd = folder === undefined ? undefined : absolute(base, folder)

  const locations = call.locations.filter(({ path }) => path !== cwd)
  const known = new Set(locations.map(({ path }) => path))
  const named = pathsOf(kind, input, facts).map((path) => absolute(base, path))
  for (const path of new Set([...named, ...call.diffs.map((diff) => diff.path)])) {
    if (!known.has(path)) locations.push({ path })
  }

  const toolName = call.name ?? facts.name ?? (kind === 'other' ? call.firstTitle || 'tool' : kind)
  const title = facts.title ?? call.title
  return defined({
    toolName,
    title: title && title !== toolName ? title : undefined,
    input: call.rawInput,
    detail: defined({
      kind,
      command,
      cwd,
      url: facts.url ?? (kind === 'fetch' ? string(input.url) : undefined),
      locations: locations.length > 0 ? locations : undefined,
      diffs: call.diffs.length > 0 ? call.diffs : undefined,
    }),
  })
}
