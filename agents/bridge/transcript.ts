import type { ContentBlock, SessionUpdate, ToolCall } from '@agentclientprotocol/sdk'
import type { Message } from '@strands-agents/sdk'
import type { Describer } from './call-description.ts'
import { resultContent, toAcpContent } from './content.ts'
import { type SessionLog, tryWrite } from './store.ts'

const REPLAYED = new Set(['user_message_chunk', 'agent_message_chunk', 'agent_thought_chunk', 'tool_call', 'plan'])

type Log = Pick<SessionLog<SessionUpdate>, 'read' | 'append'>

function memoryLog(): Log {
  const updates: SessionUpdate[] = []
  return {
    append: (_, more) => void updates.push(...more),
    async *read() {
      yield* updates
    },
  }
}

function streamedText(update: SessionUpdate | undefined): { text: string } | undefined {
  if (update?.sessionUpdate !== 'agent_message_chunk' && update?.sessionUpdate !== 'agent_thought_chunk')
    return undefined
  return update.content.type === 'text' ? update.content : undefined
}

/** What the client was shown. The agent's messages cannot stand in for it: they get windowed and summarised. */
export class Transcript {
  readonly #sessionId: string
  readonly #log: Log
  #pending: SessionUpdate[] = []
  #written: Promise<unknown> = Promise.resolve()

  constructor(sessionId: string, log = memoryLog()) {
    this.#sessionId = sessionId
    this.#log = log
  }

  /** Gives an empty transcript a past, for a conversation that only the agent has kept. */
  async startWith(past: () => SessionUpdate[]): Promise<void> {
    for await (const _ of this.read()) return
    this.#pending = past()
  }

  async *read(): AsyncGenerator<SessionUpdate> {
    await this.#written
    yield* this.#log.read(this.#sessionId)
    yield* this.#pending
  }

  addPrompt(blocks: ContentBlock[]): Promise<void> {
    const messageId = crypto.randomUUID()
    for (const content of blocks) this.add({ sessionUpdate: 'user_message_chunk', messageId, content })
    return this.flush()
  }

  add(update: SessionUpdate): void {
    if (!REPLAYED.has(update.sessionUpdate)) return
    const last = this.#pending.at(-1)
    const [earlier, next] = [streamedText(last), streamedText(update)]
    if (earlier && next && last?.sessionUpdate === update.sessionUpdate) earlier.text += next.text
    else this.#pending.push(next ? structuredClone(update) : update)
  }

  async flush(): Promise<void> {
    const updates = this.#pending.splice(0)
    if (updates.length > 0) {
      this.#written = this.#written.then(() =>
        tryWrite(this.#sessionId, () => this.#log.append(this.#sessionId, updates)),
      )
    }
    await this.#written
  }
}

/** The best account of a conversation that its messages can give. */
export function updatesFrom(messages: readonly Message[], describe: Describer): SessionUpdate[] {
  const updates: SessionUpdate[] = []
  const calls = new Map<string, ToolCall>()
  for (const { role, content: blocks, trackingId: messageId } of messages) {
    for (const block of blocks) {
      if (block.type === 'toolUseBlock') {
        const call = {
          sessionUpdate: 'tool_call' as const,
          toolCallId: block.toolUseId,
          status: 'failed' as const,
          ...describe(block.name, block.input),
        }
        calls.set(block.toolUseId, call)
        updates.push(call)
      } else if (block.type === 'toolResultBlock') {
        const status = block.status === 'error' ? 'failed' : 'completed'
        Object.assign(calls.get(block.toolUseId) ?? {}, { status, content: resultContent(block) })
      } else if (block.type === 'reasoningBlock') {
        if (block.text)
          updates.push({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: block.text } })
      } else {
        const sessionUpdate = role === 'user' ? 'user_message_chunk' : 'agent_message_chunk'
        for (const content of toAcpContent(block)) updates.push({ sessionUpdate, messageId, content })
      }
    }
  }
  return updates
}
