import { crc32 } from 'node:zlib'
import type { Call, OfferedTool, Step } from './scripts.ts'

export type Api = 'anthropic' | 'chat' | 'responses' | 'gemini' | 'bedrock'

/** What the user and the tools have said, each as JSON text. */
export type Said = { user: string } | { result: string }

export interface Reply extends Step {
  calls: Call[]
  id: string
  model: string
  inputTokens: number
  signature: string
}

interface Format {
  path: RegExp
  contentType: string
  read(body: any): { said: Said[]; tools: OfferedTool[] }
  stream(reply: Reply): Iterable<string | Buffer>
  whole(reply: Reply): unknown
}

const json = (value: unknown) => JSON.stringify(value) ?? ''
const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)]
const pieces = ({ text, gap }: Reply) => (!text ? [] : gap ? (text.match(/\S+\s*/g) ?? []) : halves(text))
const fromUser = (messages: any[] = []) => messages.filter((message) => message.role === 'user')
const stopReason = (reply: Reply) =>
  reply.stopReason ?? (reply.truncated ? 'max_tokens' : reply.calls.length ? 'tool_use' : 'end_turn')
const contentType = 'text/event-stream'

export const serverSentEvent = (data: unknown, name?: string) =>
  `${name ? `event: ${name}\n` : ''}data: ${typeof data === 'string' ? data : json(data)}\n\n`

const anthropic: Format = {
  path: /\/messages$/,
  contentType,
  read: (body) => ({
    tools: (body.tools ?? []).map((tool: any) => ({ name: tool.name, schema: tool.input_schema })),
    said: fromUser(body.messages)
      .flatMap((message) => message.content)
      .map((part) => (part.type === 'tool_result' ? { result: json(part.content) } : { user: json(part) })),
  }),
  *stream(reply) {
    const event = (type: string, fields?: object) => serverSentEvent({ type, ...fields }, type)
    let index = 0
    function* block(content_block: object, deltas: object[]) {
      yield event('content_block_start', { index, content_block })
      for (const delta of deltas) yield event('content_block_delta', { index, delta })
      yield event('content_block_stop', { index: index++ })
    }
    const usage = { input_tokens: reply.inputTokens, output_tokens: 1, cache_read_input_tokens: reply.cachedTokens }
    const message = { id: `msg_${reply.id}`, type: 'message', role: 'assistant', model: reply.model }
    yield event('message_start', { message: { ...message, content: [], stop_reason: null, usage } })
    if (reply.think) {
      const deltas = halves(reply.think).map((thinking) => ({ type: 'thinking_delta', thinking }))
      yield* block({ type: 'thinking', thinking: '', signature: '' }, [
        ...deltas,
        { type: 'signature_delta', signature: reply.signature },
      ])
    }
    if (reply.text)
      yield* block(
        { type: 'text', text: '' },
        pieces(reply).map((text) => ({ type: 'text_delta', text })),
      )
    for (const [at, { name, args }] of reply.calls.entries()) {
      const deltas = halves(json(args)).map((partial_json) => ({ type: 'input_json_delta', partial_json }))
      yield* block({ type: 'tool_use', id: `toolu_${reply.id}_${at}`, name, input: {} }, deltas)
    }
    yield event('message_delta', { delta: { stop_reason: stopReason(reply) }, usage: { output_tokens: 20 } })
    yield event('message_stop')
  },
  whole: ({ text = '', model }) => ({
    id: 'msg_side',
    type: 'message',
    role: 'assistant',
    model,
    content: [{ type: 'text', text }],
    stop_reason: 'end_turn',
    usage: { input_tokens: 1, output_tokens: 1 },
  }),
}

const chat: Format = {
  path: /chat\/completions$/,
  contentType,
  read: (body) => ({
    tools: (body.tools ?? []).map((tool: any) => ({
      name: (tool.function ?? tool.custom)?.name,
      schema: tool.function?.parameters,
    })),
    said: (body.messages ?? []).flatMap(({ role, content }: any): Said[] =>
      role === 'tool' ? [{ result: json(content) }] : role === 'user' ? [{ user: json(content) }] : [],
    ),
  }),
  *stream(reply) {
    const head = { id: `chatcmpl-${reply.id}`, object: 'chat.completion.chunk', created: 1, model: reply.model }
    const event = (delta: object, finish_reason: string | null = null, more?: object) =>
      serverSentEvent({ ...head, choices: [{ index: 0, delta, finish_reason }], ...more })
    yield event({ role: 'assistant' })
    if (reply.think) for (const reasoning_content of halves(reply.think)) yield event({ reasoning_content })
    for (const content of pieces(reply)) yield event({ content })
    for (const [index, { name, args }] of reply.calls.entries()) {
      yield event({
        tool_calls: [{ index, id: `call_${reply.id}_${index}`, type: 'function', function: { name, arguments: '' } }],
      })
      for (const part of halves(json(args))) yield event({ tool_calls: [{ index, function: { arguments: part } }] })
    }
    const usage = { prompt_tokens: reply.inputTokens, completion_tokens: 20, total_tokens: reply.inputTokens + 20 }
    yield event({}, reply.truncated ? 'length' : reply.calls.length ? 'tool_calls' : 'stop', { usage })
    yield serverSentEvent('[DONE]')
  },
  whole: ({ text = '', model }) => ({
    id: 'side',
    object: 'chat.completion',
    model,
    choices: [{ index: 0, message: { role: 'assistant', content: text }, finish_reason: 'stop' }],
    usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
  }),
}

const responses: Format = {
  path: /\/responses$/,
  contentType,
  read: (body) => ({
    tools: (body.tools ?? [])
      .flatMap((tool: any) => tool.tools ?? tool)
      .map((tool: any) => ({ name: tool.name ?? tool.type, schema: tool.parameters })),
    said: [body.input]
      .flat()
      .flatMap(({ type, role, output, content }): Said[] =>
        type?.endsWith('_output') ? [{ result: json(output) }] : role === 'user' ? [{ user: json(content) }] : [],
      ),
  }),
  *stream(reply) {
    const event = (type: string, fields: object) =>
      serverSentEvent({ type: `response.${type}`, ...fields }, `response.${type}`)
    const output: object[] = []
    function* item(start: { id: string; [field: string]: unknown }, end: object, middle: [string, object][] = []) {
      const at = { output_index: output.length, item_id: start.id }
      yield event('output_item.added', { ...at, item: start })
      for (const [type, fields] of middle) yield event(type, { ...at, ...fields })
      output.push({ ...start, ...end })
      yield event('output_item.done', { ...at, item: output.at(-1) })
    }
    const { id, think, text } = reply
    yield event('created', { response: { id: `resp_${id}`, model: reply.model } })
    if (think) {
      yield* item(
        { type: 'reasoning', id: `rs_${id}`, summary: [] },
        { summary: [{ type: 'summary_text', text: think }], encrypted_content: reply.signature },
        [
          ['reasoning_summary_part.added', { summary_index: 0, part: { type: 'summary_text', text: '' } }],
          ...halves(think).map((delta): [string, object] => [
            'reasoning_summary_text.delta',
            { summary_index: 0, delta },
          ]),
        ],
      )
    }
    if (text) {
      const deltas = pieces(reply).map((delta): [string, object] => ['output_text.delta', { content_index: 0, delta }])
      yield* item(
        { type: 'message', id: `msg_${id}`, role: 'assistant', content: [] },
        { content: [{ type: 'output_text', text }], phase: reply.phase },
        deltas,
      )
    }
    for (const [at, { name, args, freeform, namespace }] of reply.calls.entries()) {
      const call = { call_id: `call_${id}_${at}`, name, namespace }
      if (freeform)
        yield* item({ type: 'custom_tool_call', id: `ctc_${id}_${at}`, ...call, input: '' }, { input: freeform })
      else {
        yield* item({ type: 'function_call', id: `fc_${id}_${at}`, ...call, arguments: '' }, { arguments: json(args) })
      }
    }
    const usage = { input_tokens: reply.inputTokens, output_tokens: 20, total_tokens: reply.inputTokens + 20 }
    const status = reply.truncated ? 'incomplete' : 'completed'
    const incomplete_details = reply.truncated ? { reason: 'max_output_tokens' } : undefined
    yield event(status, { response: { id: `resp_${id}`, status, incomplete_details, output, usage } })
  },
  whole: ({ text = '' }) => ({
    id: 'side',
    status: 'completed',
    output: [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }],
  }),
}

const gemini: Format = {
  path: /generateContent$/i,
  contentType,
  read: (body) => ({
    tools: (body.tools ?? [])
      .flatMap((tool: any) => tool.functionDeclarations ?? [])
      .map((tool: any) => ({ name: tool.name, schema: tool.parametersJsonSchema ?? tool.parameters })),
    said: fromUser(body.contents)
      .flatMap((message) => message.parts)
      .map((part) => (part.functionResponse ? { result: json(part.functionResponse.response) } : { user: json(part) })),
  }),
  *stream(reply) {
    const event = (parts: object[], more?: object, top?: object) =>
      serverSentEvent({ candidates: [{ index: 0, content: { role: 'model', parts }, ...more }], ...top })
    if (reply.think) yield event([{ thought: true, text: `**Planning** ${reply.think}` }])
    for (const text of pieces(reply)) yield event([{ text }])
    const calls = reply.calls.map((functionCall) => ({ functionCall, thoughtSignature: reply.signature }))
    const usageMetadata = {
      promptTokenCount: reply.inputTokens,
      candidatesTokenCount: 20,
      totalTokenCount: reply.inputTokens + 20,
    }
    yield event(
      calls.length ? calls : [{ text: '' }],
      { finishReason: reply.stopReason ?? (reply.truncated ? 'MAX_TOKENS' : 'STOP') },
      { usageMetadata },
    )
  },
  whole: ({ text = '' }) => ({ candidates: [{ content: { role: 'model', parts: [{ text }] }, finishReason: 'STOP' }] }),
}

/** A message of AWS's event stream: two lengths and their checksum, string headers, the payload, and a checksum of it all. */
function awsEvent(name: string, payload: object) {
  const integer = (value: number) => Buffer.from(Uint32Array.of(value).buffer).reverse()
  const checked = (bytes: Buffer) => Buffer.concat([bytes, integer(crc32(bytes))])
  const fields = { ':message-type': 'event', ':event-type': name, ':content-type': 'application/json' }
  const headers = Buffer.concat(
    Object.entries(fields).flatMap(([key, value]) => [
      Buffer.of(key.length),
      Buffer.from(key),
      Buffer.of(7, 0, value.length),
      Buffer.from(value),
    ]),
  )
  const body = Buffer.from(json(payload))
  const prelude = checked(Buffer.concat([integer(16 + headers.length + body.length), integer(headers.length)]))
  return checked(Buffer.concat([prelude, headers, body]))
}

const bedrock: Format = {
  path: /\/converse(-stream)?$/,
  contentType: 'application/vnd.amazon.eventstream',
  read: (body) => ({
    tools: (body.toolConfig?.tools ?? []).flatMap(({ toolSpec }: any) =>
      toolSpec ? [{ name: toolSpec.name, schema: toolSpec.inputSchema.json }] : [],
    ),
    said: fromUser(body.messages)
      .flatMap((message) => message.content)
      .map((part) => (part.toolResult ? { result: json(part.toolResult.content) } : { user: json(part) })),
  }),
  *stream(reply) {
    let contentBlockIndex = 0
    function* block(deltas: object[], start?: object) {
      if (start) yield awsEvent('contentBlockStart', { contentBlockIndex, start })
      for (const delta of deltas) yield awsEvent('contentBlockDelta', { contentBlockIndex, delta })
      yield awsEvent('contentBlockStop', { contentBlockIndex: contentBlockIndex++ })
    }
    yield awsEvent('messageStart', { role: 'assistant' })
    if (reply.think)
      yield* block([{ reasoningContent: { text: reply.think } }, { reasoningContent: { signature: reply.signature } }])
    if (reply.text) yield* block(pieces(reply).map((text) => ({ text })))
    for (const [at, { name, args }] of reply.calls.entries()) {
      yield* block(
        halves(json(args)).map((input) => ({ toolUse: { input } })),
        { toolUse: { toolUseId: `tooluse_${reply.id}_${at}`, name } },
      )
    }
    yield awsEvent('messageStop', { stopReason: stopReason(reply) })
    const usage = { inputTokens: reply.inputTokens, outputTokens: 20, totalTokens: reply.inputTokens + 20 }
    yield awsEvent('metadata', { usage, metrics: { latencyMs: 1 } })
  },
  whole: ({ text = '' }) => ({
    output: { message: { role: 'assistant', content: [{ text }] } },
    stopReason: 'end_turn',
  }),
}

export const formats: Record<Api, Format> = { anthropic, chat, responses, gemini, bedrock }
