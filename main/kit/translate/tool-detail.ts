import { isAbsolute, sep } from 'node:path'
import { type FileDiff, type ToolDetail, ToolKind } from '../../../common/transcript/index.ts'
import type { CallFacts, Dialect, ReportedCall } from '../profiles/dialect.ts'
import { at, defined, type Json, number, object, objects, oneOf, string, strings } from '../wire/json.ts'
import { type Patch, patchIn } from './patch-input.ts'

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
const LIST_KEYS = ['paths', 'files', 'file_paths']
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

const listAt = (input: Json, key: string): unknown[] => [input[key] ?? []].flat()

/** Several lines in one call. One that cannot be read is left empty, so that it is not overlooked. */
const commandsIn = (input: Json, kind: ToolKind | undefined): string[] =>
  kind === 'execute' ? listAt(input, 'commands').map((each) => string(each) ?? commandIn(object(each), kind) ?? '') : []

/** Only a name tells an agent's own tool for patches from another tool that happens to be given one. */
function kindOfPatch(patch: Patch | undefined, { name, firstTitle }: ReportedCall): ToolKind | undefined {
  if (!patch || !/^(apply_)?patch\b/.test(name ?? firstTitle ?? '')) return undefined
  return patch.onlyDeletes ? 'delete' : 'edit'
}

/** From the bridge's metadata, or from a name in the usual form `mcp__server__tool`. */
function mcpToolOf({ meta }: ReportedCall, name: string | undefined): ToolDetail['mcp'] {
  const [, server = string(at(meta, 'mcp', 'server')), tool = string(at(meta, 'mcp', 'tool'))] =
    (meta.mcp ? undefined : /^mcp__(.+?)__(.+)$/.exec(name ?? '')) ?? []
  return server && tool ? { server, tool } : undefined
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
  const listed = LIST_KEYS.flatMap((key) => listAt(input, key)).flatMap(
    (each) => string(each) ?? valuesAt(object(each), PATH_KEYS),
  )
  const named = FILE_KINDS.includes(kind) ? [...valuesAt(input, PATH_KEYS), ...listed] : []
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
  const rawInput = facts.input ?? call.rawInput
  const input = object(rawInput)
  const patch = call.diffs.length === 0 && call.locations.length === 0 ? patchIn(rawInput) : undefined
  const diffs = patch?.diffs.map((diff) => ({ ...diff, path: absolute(base, diff.path) })) ?? call.diffs
  const stated = facts.kind ?? kindOfPatch(patch, call) ?? oneOf(ToolKind.literals, call.kind)
  const single = facts.command ?? commandIn(input, stated)
  const commands = single === undefined ? commandsIn(input, stated) : [single]
  const command = commands.join('\n') || undefined
  const kind = kindOf(stated, command, diffs)
  const folder = kind === 'execute' ? (facts.cwd ?? valuesAt(input, FOLDER_KEYS)[0] ?? subagentCwd) : undefined
  const cwd = folder === undefined ? undefined : absolute(base, folder)

  const locations = call.locations.filter(({ path }) => path !== cwd)
  const known = new Set(locations.map(({ path }) => path))
  const named = [...pathsOf(kind, input, facts), ...(patch?.paths ?? [])].map((path) => absolute(base, path))
  for (const path of new Set([...named, ...diffs.map((diff) => diff.path)])) {
    if (!known.has(path)) locations.push({ path })
  }

  const toolName = call.name ?? facts.name ?? (kind === 'other' ? call.firstTitle || 'tool' : kind)
  const title = facts.title ?? call.title
  return defined({
    toolName,
    title: title && title !== toolName ? title : undefined,
    input: rawInput,
    detail: defined({
      kind,
      command,
      commands: commands.length > 1 ? commands : undefined,
      cwd,
      url: facts.url ?? (kind === 'fetch' ? string(input.url) : undefined),
      locations: locations.length > 0 ? locations : undefined,
      diffs: diffs.length > 0 ? diffs : undefined,
      mcp: facts.mcp ?? mcpToolOf(call, call.name ?? facts.name),
    }),
  })
}
