// What the real APIs answer with status 400, from their docs and the types of their SDKs. The model's id picks the rules.
import { hash } from 'node:crypto'
import type { Api } from './formats.ts'

type Rules = (body: any, model: string) => Iterable<string>

const TOOL_NAME = /^[\w-]{1,64}$/
const same = (a: unknown[], b: unknown[]) => a.map(String).sort().join() === b.map(String).sort().join()

/** The marks for the cache move from one request to the next, and are no part of the content. */
const unmarked = (content: unknown) =>
  JSON.stringify(content, (key, value) =>
    key === 'cache_control' ? undefined : Array.isArray(value) ? value.filter((item) => !item?.cachePoint) : value,
  )

/** A provider's cache hits if this begins with the same of the request before. */
export const cachedContentOf = ({ messages, input, contents, ...rest }: any) =>
  unmarked([rest, ...(messages ?? input ?? contents)]).slice(0, -1)

/** Claude signs its thinking together with all that came before it. */
export const signatureFor = (body: any, before: number = body.messages?.length) =>
  hash('sha1', unmarked([body.system, body.tools ?? body.toolConfig, body.messages?.slice(0, before)]), 'base64')

function* toolRules(tools: { name: string; schema: any }[]) {
  for (const { name, schema } of tools) {
    if (!TOOL_NAME.test(name)) yield `the tool name ${name} is not valid`
    if (schema.type !== 'object' || schema.anyOf || schema.oneOf || schema.allOf)
      yield `the schema of ${name} must be an object, with no choice at the top level`
  }
  if (new Set(tools.map(({ name }) => name)).size < tools.length) yield 'tool names must be unique'
}

interface ClaudeBlock {
  text?: string
  call?: string
  result?: string
  signature?: string
}

function* claudeRules(body: any, model: string, read: (block: any) => ClaudeBlock, thinking: any, maxTokens: number) {
  const messages: ClaudeBlock[][] = body.messages.map(({ content }: any) => content.map(read))
  for (const [at, blocks] of messages.entries()) {
    if (body.messages[at].role !== (at % 2 ? 'assistant' : 'user')) yield `messages.${at}: roles must alternate`
    if (blocks.length === 0 || blocks.some(({ text }) => text?.trim() === '')) yield `messages.${at}: content is empty`
    const calls = (messages[at - 1] ?? []).flatMap(({ call }) => call ?? [])
    const results = blocks.flatMap(({ result }) => result ?? [])
    if (!same(calls, results) || !blocks.slice(0, calls.length).every(({ result }) => result))
      yield `messages.${at}: each tool_use needs its tool_result, first in the next message`
    if (blocks.some(({ signature }) => signature && signature !== signatureFor(body, at)))
      yield `messages.${at}: Invalid signature in thinking block`
  }
  const isOld = /-4-[0-5]\b/.test(model)
  if (thinking && (thinking.type === 'enabled') !== isOld) yield `"thinking.type.${thinking.type}" is not supported`
  if (thinking?.type !== 'enabled') return
  if (!(thinking.budget_tokens >= 1024 && thinking.budget_tokens < maxTokens)) yield 'budget_tokens is out of range'
  const opening = messages[messages.findLastIndex((blocks, at) => at % 2 === 0 && !blocks[0]?.result) + 1]
  if (opening && !opening[0]?.signature) yield 'a final assistant turn must start with a thinking block'
}

const rules: Record<Api, Rules> = {
  *anthropic(body, model) {
    yield* toolRules((body.tools ?? []).map(({ name, input_schema: schema }: any) => ({ name, schema })))
    const read = ({ text, id, tool_use_id, signature }: any) => ({ text, call: id, result: tool_use_id, signature })
    yield* claudeRules(body, model, read, body.thinking, body.max_tokens)
    if (JSON.stringify(body).split('"cache_control":').length > 5) yield 'a maximum of 4 blocks with cache_control'
  },

  *bedrock(body, model) {
    const specs = (body.toolConfig?.tools ?? []).flatMap(({ toolSpec }: any) => toolSpec ?? [])
    yield* toolRules(specs.map(({ name, inputSchema }: any) => ({ name, schema: inputSchema.json })))
    const read = ({ text, toolUse, toolResult, reasoningContent }: any) => ({
      text,
      call: toolUse?.toolUseId,
      result: toolResult?.toolUseId,
      signature: reasoningContent && (reasoningContent.reasoningText.signature ?? 'none'),
    })
    yield* claudeRules(body, model, read, body.additionalModelRequestFields?.thinking, body.inferenceConfig?.maxTokens)
    if (!body.toolConfig && JSON.stringify(body.messages).includes('"toolUse":')) yield 'toolConfig must be defined'
  },

  *responses({ input, tools = [], reasoning, store }, model) {
    yield* toolRules(tools.map(({ name, parameters: schema }: any) => ({ name, schema })))
    const idsOf = (type: string) => input.filter((item: any) => item.type === type).map(({ call_id }: any) => call_id)
    if (!same(idsOf('function_call'), idsOf('function_call_output'))) yield 'No tool output found for function call'
    if (reasoning && model.startsWith('gpt-4')) yield "Unsupported parameter: 'reasoning.effort'"
    for (const [at, item] of input.entries()) {
      if (item.type !== 'reasoning') continue
      if (store === false && !item.encrypted_content) yield `Item with id '${item.id}' not found`
      if (!input[at + 1] || input[at + 1].role === 'user') yield `'${item.id}' was provided without its following item`
    }
  },

  *chat({ messages, tools = [] }, model) {
    yield* toolRules(tools.map(({ function: { name, parameters: schema } }: any) => ({ name, schema })))
    let open: string[] = []
    for (const [at, message] of messages.entries()) {
      const { role, tool_calls = [], tool_call_id } = message
      if (role === 'tool' ? !open.includes(tool_call_id) : open.length > 0)
        yield `messages.${at}: calls and results differ`
      open = role === 'tool' ? open.filter((id) => id !== tool_call_id) : tool_calls.map(({ id }: any) => id)
      if (model.startsWith('mistral') && role === 'user' && messages[at - 1]?.role === 'tool')
        yield "Unexpected role 'user' after role 'tool'"
      if (model.startsWith('deepseek') && role === 'assistant' && tools.length > 0 && !('reasoning_content' in message))
        yield 'The `reasoning_content` in the thinking mode must be passed back to the API.'
    }
  },

  *gemini({ contents, tools = [], generationConfig }, model) {
    for (const { name } of tools[0]?.functionDeclarations ?? [])
      if (!/^[a-z_][\w.:-]{0,63}$/i.test(name)) yield `Invalid function name ${name}`
    for (const [at, { parts }] of contents.entries()) {
      const calls = (contents[at - 1]?.parts ?? []).filter(({ functionCall }: any) => functionCall)
      const answered = parts.flatMap(({ functionResponse }: any) => (functionResponse ? [functionResponse.name] : []))
      if (parts.length === 0) yield `contents[${at}].parts must not be empty`
      if (
        !same(
          calls.map(({ functionCall }: any) => functionCall.name),
          answered,
        )
      )
        yield 'the function response parts must match the function call parts'
      if (model.includes('gemini-3') && calls[0] && !calls[0].thoughtSignature) yield 'missing a thought_signature'
    }
    if (model.includes('gemini-2') && generationConfig?.thinkingConfig?.thinkingLevel)
      yield 'Thinking level is not supported'
  },
}

export const refusalOf = (api: Api, body: any, model: string): string | undefined => [...rules[api](body, model)][0]
