import { isAbsolute, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { ToolRequest } from '../../../common/approvals.ts'
import type { ToolKind } from '../../../common/transcript/index.ts'
import { withHome } from '../../paths.ts'
import { isPerProcess, locate, MAX_PATH, type Scene } from '../files/locate.ts'
import { shellActions } from '../shell/walk.ts'
import { type Action, anyCommand, changesFiles, type FileRef, hostOf, readsFiles, type Reduced } from './actions.ts'

const MAX_LINES = 100

const unknown = (kind: ToolKind, why: string): Action => ({ type: 'unknown', kind, why, reaches: true })

const fromUrl = (path: string): string => (/^file:\/\/(localhost)?\/(?!.*%2f)/i.test(path) ? fileURLToPath(path) : path)

/** Some tools take `..` off a path before they open it, and others leave that to the system. Both are judged. */
function filesAt(written: string, folder: string, scene: Scene, clears?: boolean): FileRef[] {
  const path = withHome(fromUrl(written), scene.place.home)
  const physical = locate(folder, path, scene, clears)
  if (!path.includes('..')) return [physical]
  const logical = locate(folder, resolve(folder, path), scene, clears)
  return logical.path === physical.path ? [physical] : [physical, logical]
}

function fileActions(kind: ToolKind, written: string, folder: string, scene: Scene): Action[] {
  if (written.length > MAX_PATH || written.includes('\0')) return [unknown(kind, 'The path is not valid.')]
  return filesAt(written, folder, scene, kind === 'delete').map((file) => {
    if (isPerProcess(file.path)) return unknown(kind, 'The path depends on the process that opens it.')
    const deep = changesFiles(kind) && scene.disk.entry(file.path) === 'folder'
    return { type: 'file', kind, ...file, ...(deep && { deep }) }
  })
}

function fetchActions(url: string, folder: string, scene: Scene): Action[] {
  if (fromUrl(url) !== url) return fileActions('read', url, folder, scene)
  const host = /^https?:/i.test(url) ? hostOf(url) : undefined
  return [host ? { type: 'fetch', host } : unknown('fetch', 'The address is not understood.')]
}

/** Each line is parsed by itself, as it runs. Spans count from the first, as if they were joined by line breaks. */
function linesActions(lines: readonly string[], folder: string, scene: Scene): Action[] {
  if (lines.length > MAX_LINES) return [anyCommand('There are too many commands to be judged.')]
  let next = 0
  return lines.flatMap((line) => {
    const start = next
    next += line.length + 1
    const ran = shellActions(line, folder, scene)
    if (ran.length === 0) return unknown('execute', 'The line runs nothing that Weft can see.')
    return start === 0
      ? ran
      : ran.map((action): Action => ({
          ...action,
          span: action.span && [start + action.span[0], start + action.span[1]],
        }))
  })
}

function actionsOf(
  { kind, command, commands, cwd, url, mcp, locations = [], diffs = [] }: ToolRequest['detail'],
  scene: Scene,
): Action[] {
  const { place } = scene
  const written = withHome(cwd ?? place.cwd, place.home)
  const folder = isAbsolute(written) ? written : `${place.cwd}/${written}`
  const changed = new Set(diffs.map(({ path }) => path).filter(Boolean))
  const named = [...new Set(locations.map(({ path }) => path))].filter((path) => path && !changed.has(path))
  const actions = [...changed].flatMap((path) => fileActions(changesFiles(kind) ? kind : 'edit', path, folder, scene))

  if (command?.trim()) {
    const start = cwd ? fileActions('read', written, place.cwd, scene) : []
    actions.push(...linesActions(commands ?? [command], folder, scene), ...start)
  } else if (kind === 'execute') actions.push(anyCommand('The agent did not say which command it would run.'))
  if (url) actions.push(...fetchActions(url, folder, scene))

  if (changesFiles(kind) || readsFiles(kind))
    actions.push(...named.flatMap((path) => fileActions(kind, path, folder, scene)))
  if (changesFiles(kind) && changed.size + named.length === 0 && !command)
    actions.push(unknown(kind, 'The agent did not say which file it would change.'))
  // An MCP tool may read something other than files.
  if (kind === 'read' && actions.length === 0 && !mcp)
    actions.push(unknown(kind, 'The agent did not say which file it would read.'))

  // What such a tool does with its arguments is not known, so no rule about them can allow it.
  if (actions.length === 0 || kind === 'other' || kind === 'switch_mode') {
    const files = named.filter((path) => path.length <= MAX_PATH).flatMap((path) => filesAt(path, folder, scene))
    if (kind === 'search' && !mcp) files.push({ ...locate(folder, '.', scene), deep: true })
    actions.push({ type: 'tool', ...(files.length > 0 && { files }) })
  }
  return actions
}

/** Reduces a request to the commands that it runs, the paths that it reads or changes, and the hosts that it fetches. */
export function reduce({ name, detail, outside }: ToolRequest, scene: Scene): Reduced {
  const leaves: Action[] = outside ? [{ type: 'leave' }] : []
  try {
    return { tool: name, kind: detail.kind, actions: [...actionsOf(detail, scene), ...leaves] }
  } catch {
    return {
      tool: name,
      kind: detail.kind,
      actions: [{ ...anyCommand('The request is not understood.'), kind: detail.kind }, ...leaves],
    }
  }
}
