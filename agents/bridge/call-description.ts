import { resolve } from 'node:path'
import type { ToolCall, ToolCallContent, ToolKind } from '@agentclientprotocol/sdk'

/** The first kind with a word of the name wins, so the kinds that change things come first. */
const wordsByKind: [ToolKind, string][] = [
  ['execute', 'bash sh shell run exec execute command terminal python repl'],
  ['delete', 'delete remove rm unlink'],
  ['move', 'move rename mv'],
  ['edit', 'write edit editor patch replace insert append'],
  ['other', 'create update set put post send add save upload apply'],
  ['fetch', 'web http fetch url curl download browse'],
  ['search', 'grep glob find search'],
  ['read', 'read cat view ls'],
  ['think', 'think plan todo'],
]

const FILE_KINDS = new Set<ToolKind>(['read', 'edit', 'delete', 'move'])
const PATH_FIELDS = 'path file_path filePath file filename paths source destination old_path new_path'.split(' ')

type Fields = Readonly<Record<string, unknown>>

export const fieldsOf = (input: unknown): Fields =>
  typeof input === 'object' && input !== null ? (input as Fields) : {}

const firstText = (fields: Fields, ...names: string[]): string | undefined =>
  names.map((name) => fields[name]).find((value) => typeof value === 'string')

/** The tool by which Strands has a model answer in a given shape, and a `Swarm` hands over. It does nothing. */
export const STRUCTURED_OUTPUT = 'strands_structured_output'

function inferKind(name: string, fields: Fields): ToolKind {
  if (name === STRUCTURED_OUTPUT) return 'think'
  // Whole words only: "truncate" is no "cat".
  const words = name.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase())
  // Strands' file editor is one tool that both reads and edits.
  if (words.includes('editor') && fields.command === 'view') return 'read'
  return wordsByKind.find(([, known]) => known.split(' ').some((word) => words.includes(word)))?.[0] ?? 'other'
}

function diffOf(path: string, fields: Fields): ToolCallContent[] | undefined {
  const newText = firstText(fields, 'new_string', 'new_str', 'newText', 'content', 'file_text')
  const oldText = firstText(fields, 'old_string', 'old_str', 'oldText') ?? null
  return newText === undefined ? undefined : [{ type: 'diff', path, oldText, newText }]
}

export type Describer = (
  name: string,
  input: unknown,
) => Omit<ToolCall, 'toolCallId'> & { name: string; kind: ToolKind }

/** Where an MCP tool comes from. `name` is the one that the client is given. */
export interface McpOrigin {
  readonly name: string
  readonly server: string
  readonly tool: string
}

/** Describes a call from its name and input. Nothing is inferred for an MCP tool, whose name proves nothing. */
export function describerFor(
  cwd: string,
  toolKinds: Record<string, ToolKind> = {},
  originOf: (name: string) => McpOrigin | undefined,
): Describer {
  const declared = new Map(Object.entries(toolKinds))
  return (called, rawInput) => {
    const origin = originOf(called)
    const name = origin?.name ?? called
    const fields = fieldsOf(rawInput)
    const kind = declared.get(name) ?? declared.get(called) ?? (origin ? 'other' : inferKind(name, fields))
    const paths = (FILE_KINDS.has(kind) ? PATH_FIELDS : [])
      .flatMap((field) => fields[field])
      .flatMap((path) => (typeof path === 'string' && path ? [resolve(cwd, path)] : []))
    return {
      name,
      title: name,
      kind,
      rawInput,
      ...(origin && { _meta: { mcp: { server: origin.server, tool: origin.tool } } }),
      locations: paths.length > 0 ? paths.map((path) => ({ path })) : undefined,
      content: kind === 'edit' && paths[0] ? diffOf(paths[0], fields) : undefined,
    }
  }
}
