import { PassThrough } from 'node:stream'
import { isDeepStrictEqual } from 'node:util'
import type { CallToolResult, Progress, Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js'
import {
  FunctionTool,
  type JSONSchema,
  type JSONValue,
  TextBlock,
  type Tool,
  type ToolResultContent,
} from '@strands-agents/sdk'
import { fieldsOf } from '../call-description.ts'
import { toImage } from '../content.ts'
import { messageOf } from '../errors.ts'
import { type McpConnection, needsLogin } from './connection.ts'

export const adviceFor = (error: unknown): string =>
  needsLogin(error)
    ? 'It needs a login or a key. In Weft, log in under Settings → Agents → MCP servers.'
    : `${messageOf(error).replace(/\.$/, '')}. Check its command or address.`

/** Anthropic and OpenAI refuse a choice at the top of a schema. The model gets every branch's fields, and the server checks. */
function schemaFor({ anyOf, oneOf, allOf, ...schema }: ListedTool['inputSchema']): JSONSchema {
  const branches = [anyOf, oneOf, allOf].flat().map((branch) => fieldsOf(branch).properties)
  return { ...schema, properties: Object.assign({}, ...branches, schema.properties) } as JSONSchema
}

function toBlock(item: CallToolResult['content'][number]): ToolResultContent {
  if (item.type === 'text') return new TextBlock(item.text)
  if (item.type === 'resource_link')
    return new TextBlock(`[${item.name}](${item.uri}) ${item.description ?? ''}`.trim())
  if (item.type === 'resource' && 'text' in item.resource) return new TextBlock(item.resource.text)
  const {
    mimeType = 'binary',
    data,
    blob,
  } = { data: '', blob: '', ...(item.type === 'resource' ? item.resource : item) }
  return toImage(mimeType, data || blob) ?? new TextBlock(`[Content of the type ${mimeType}, which cannot be shown.]`)
}

/** Many servers repeat their structured result as text, some of them without the one key that they wrap it in. */
function repeats(text: string, structured: object): boolean {
  const values = Object.values(structured) as unknown[]
  const forms = values.length === 1 ? [structured, ...values] : [structured]
  if (forms.includes(text)) return true
  try {
    const parsed: unknown = JSON.parse(text)
    return forms.some((form) => isDeepStrictEqual(form, parsed))
  } catch {
    return false
  }
}

function contentOf({ content, structuredContent: structured }: CallToolResult): ToolResultContent[] {
  const blocks = content.filter((item) => item.type !== 'text' || item.text).map(toBlock)
  if (structured && !content.some((item) => item.type === 'text' && repeats(item.text, structured)))
    blocks.push(new TextBlock(JSON.stringify(structured)))
  return blocks.length > 0 ? blocks : [new TextBlock('[No output]')]
}

/** A bare count says only that the server is alive. */
const lineFor = ({ progress, total, message }: Progress): string =>
  [total !== undefined && `${progress}/${total}`, message].filter(Boolean).join(' ')

/** A server's tool, under a name that every model takes. Its progress is its live output. */
export function toolFor(listed: ListedTool, name: string, connection: McpConnection): Tool {
  const tool = new FunctionTool({
    name,
    description: listed.description || listed.title || listed.name,
    inputSchema: schemaFor(listed.inputSchema),
    async *callback(input, { cancelSignal }) {
      const progress = new PassThrough({ encoding: 'utf8' })
      function show(report: Progress): void {
        if (lineFor(report)) progress.write(`${lineFor(report)}\n`)
      }
      const called = connection.call(listed.name, input, cancelSignal, show).finally(() => progress.end())
      // It is thrown below, unless a cancel has ended this generator by then.
      called.catch(() => {})
      yield* progress
      const result = await called.catch((cause: unknown) => {
        const reason = needsLogin(cause) ? adviceFor(cause) : messageOf(cause)
        throw new Error(`The MCP server "${connection.server.name}" failed: ${reason}`, { cause })
      })
      const content = contentOf(result)
      if (result.isError) throw new Error(content.map((block) => ('text' in block ? block.text : '')).join('\n'))
      return content as unknown as JSONValue
    },
  })
  Object.assign(tool.toolSpec, listed.annotations && { annotations: listed.annotations })
  return tool
}
