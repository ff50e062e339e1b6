import type { SessionUpdate, ToolCall, ToolCallContent } from '@agentclientprotocol/sdk'
import { png } from './png.ts'
import { createWriter, fence, times, type Writer } from './writer.ts'

interface Order {
  /** How much to send, in the workload's own unit. */
  size: number
  writer: Writer
  /** Makes the ids of calls unique. */
  prefix: string
  stamps: boolean
}

const text = (value: string) => ({ type: 'text' as const, text: value })
const answer = (value: string): SessionUpdate => ({ sessionUpdate: 'agent_message_chunk', content: text(value) })

function* inChunks(body: string, length: number) {
  for (let at = 0; at < body.length; at += length) yield answer(body.slice(at, at + length))
}

function* toolCall(call: ToolCall, result: ToolCallContent): Iterable<SessionUpdate> {
  yield { sessionUpdate: 'tool_call', status: 'in_progress', ...call }
  yield { sessionUpdate: 'tool_call_update', toolCallId: call.toolCallId, status: 'completed', content: [result] }
}

const edit = (toolCallId: string, path: string, oldText: string, newText: string) =>
  toolCall(
    { toolCallId, title: `Edit ${path}`, kind: 'edit', locations: [{ path }] },
    { type: 'diff', path, oldText, newText },
  )

/** Markdown deltas of about 16 characters. A stamp is the time of sending, as in @1700000000000@. */
function* stream({ size, writer, stamps }: Order) {
  const lengths = times(Math.max(0, size - 1), () => writer.int(12, 20))
  const body = writer.markdown(lengths.reduce((sum, length) => sum + length, 0))
  let offset = 0
  for (const [index, length] of lengths.entries()) {
    const delta = body.slice(offset, (offset += length))
    yield answer(stamps && index % 7 === 0 ? delta.replace(/(?<=[a-z]) (?=[a-z])/, ` @${Date.now()}@ `) : delta)
  }
}

/** Whole turns of seven updates each. */
function* history({ size, writer, prefix }: Order): Iterable<SessionUpdate> {
  for (let turn = 1; turn <= size; turn++) {
    const path = `/project/src/${writer.name()}.ts`
    yield { sessionUpdate: 'user_message_chunk', content: text(`Turn ${turn}: ${writer.sentence()}`) }
    yield { sessionUpdate: 'agent_thought_chunk', content: text(times(4, writer.sentence).join(' ')) }

    const command = `npm test -- ${path}`
    const output = times(8, (index) => `ok ${index + 1} - ${writer.sentence()}`).join('\n')
    yield* toolCall(
      { toolCallId: `${prefix}${turn}-run`, title: command, kind: 'execute', rawInput: { command } },
      { type: 'content', content: text(output) },
    )

    const before = writer.typescript(8)
    const after = before.replace('  return input.length;', `  // ${writer.sentence()}\n  return input.trim().length;`)
    yield* edit(`${prefix}${turn}-edit`, path, before, after)
    yield answer(writer.markdown(1024))
  }
}

function* line({ size, writer }: Order) {
  let body = ''
  while (body.length < size * 1000) body += `${writer.sentence()} `
  yield* inChunks(body, 1_000_000)
}

/** Every second line is replaced, which gives a diff of `size` lines. */
function diff({ size, writer, prefix }: Order) {
  const before = writer.typescript(Math.round((size * 2) / 3)).split('\n')
  const after = before.map((code, index) => (index % 2 ? code.replace('await', 'yield') : code))
  return edit(`${prefix}diff`, '/project/src/large.ts', before.join('\n'), after.join('\n'))
}

/** Live output, sent in pieces through the terminal extension that several agents use. */
function* output({ size, writer, prefix }: Order): Iterable<SessionUpdate> {
  const toolCallId = `${prefix}output`
  const terminal = { terminal_id: toolCallId }
  const command = 'make verbose'
  const content = [{ type: 'terminal' as const, terminalId: toolCallId }]
  yield {
    sessionUpdate: 'tool_call',
    toolCallId,
    title: command,
    kind: 'execute',
    status: 'in_progress',
    rawInput: { command },
    content,
    _meta: { terminal_info: terminal },
  }
  const lines = times(1000, () => `\x1b[32mok\x1b[0m ${writer.sentence()}\n`).join('')
  for (let sent = 0; sent < size * 1e6; sent += lines.length) {
    yield {
      sessionUpdate: 'tool_call_update',
      toolCallId,
      _meta: { terminal_output: { ...terminal, data: `At ${sent}\n${lines}` } },
    }
  }
  yield {
    sessionUpdate: 'tool_call_update',
    toolCallId,
    status: 'completed',
    _meta: { terminal_exit: { ...terminal, exit_code: 0 } },
  }
}

/** Images of about 200 kB, the size of a screenshot. */
function* images({ size, writer }: Order): Iterable<SessionUpdate> {
  for (let index = 0; index < size; index++) {
    const data = png(1280, 720, (x, y) => (y < 150 ? writer.int(0, 255) : (x + index * 16) % 256))
    yield { sessionUpdate: 'agent_message_chunk', content: { type: 'image', mimeType: 'image/png', data } }
  }
}

const workloads = {
  stream,
  history,
  code: ({ size, writer }: Order) => inChunks(fence('ts', writer.typescript(size)), 64),
  line,
  diff,
  output,
  images,
} satisfies Record<string, (order: Order) => Iterable<SessionUpdate>>

const names = Object.keys(workloads).join('|')

function read(prompt: string) {
  const option = (key: string) => Number(new RegExp(`\\b${key}=(\\d+)`).exec(prompt)?.[1] ?? 0)
  const [, name, size] = new RegExp(`\\b(${names}) \\w+=(\\d+)`).exec(prompt) ?? []
  return {
    name: name as keyof typeof workloads | undefined,
    size: Number(size),
    seed: option('seed') || 1,
    rate: option('rate'),
    stamps: option('stamps') > 0,
  }
}

/** The word with which the answer to `prompt` ends. */
export function lastWord(prompt: string) {
  const { name, size, seed } = read(prompt)
  return name ? `END${name.toUpperCase()}${size}S${seed}` : 'ENDUSAGE'
}

/** The updates that `prompt` asks for, and how many to send a second. The same prompt always gives the same content. */
export function workloadOf(prompt: string, prefix: string) {
  const { name, size, seed, rate, stamps } = read(prompt)
  function* updates() {
    if (name) yield* workloads[name]({ size, writer: createWriter(seed), prefix, stamps })
    else yield answer('Try `stream chunks=100 rate=50`.')
    yield answer(`\n\n${lastWord(prompt)}`)
  }
  return { rate, updates: updates() }
}
