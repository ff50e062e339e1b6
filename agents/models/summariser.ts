import type { SessionUpdate } from '@agentclientprotocol/sdk'
import {
  type ContentBlock,
  ContextWindowOverflowError,
  ConversationManager,
  type ConversationManagerReduceOptions,
  type LocalAgent,
  Message,
  type Model,
  TextBlock,
  type ToolResultContent,
} from '@strands-agents/sdk'

const INSTRUCTIONS =
  'You keep the notes from which an assistant will carry on a conversation that no longer fits in its context. ' +
  'Merge the notes so far, if there are any, with the new part. Keep what the user asked for and ruled out, decisions, ' +
  'the files read and changed, the commands run and how they went, and what is left to do. Keep names, paths and ' +
  'numbers exact. Answer with the notes alone, in at most 800 words.'

const HEADING = 'Notes on the earlier part of this conversation, which no longer fits in the context:'
const ACKNOWLEDGEMENT = 'I have read the notes.'
const CHARACTERS_PER_TOKEN = 3
const RESULT_LENGTH = 2000
const MIN_PART_LENGTH = 1000

function render(block: ContentBlock | ToolResultContent): string {
  if (block.type === 'textBlock') return block.text
  if (block.type === 'jsonBlock') return JSON.stringify(block.json)
  if (block.type === 'toolUseBlock') return `[Calls ${block.name} with ${JSON.stringify(block.input)}]`
  if (block.type === 'toolResultBlock') return `[Result, ${block.status}: ${block.content.map(render).join('\n')}]`
  return block.type === 'reasoningBlock' ? '' : '[An attachment]'
}

const textOf = ({ content }: Message, limit = Infinity): string =>
  content.map((block) => render(block).slice(0, block.type === 'textBlock' ? Infinity : limit)).join('\n')

const hasResults = ({ content }: Message): boolean => content.some(({ type }) => type === 'toolResultBlock')
const isOwn = (message: Message): boolean => textOf(message).startsWith(HEADING) || textOf(message) === ACKNOWLEDGEMENT
const say = (role: Message['role'], text: string): Message =>
  new Message({ role, content: [new TextBlock(text.toWellFormed())] })

const isPrompt = (message: Message): boolean => message.role === 'user' && !hasResults(message)
const capacityOf = (model: Model): number => (model.getConfig().contextWindowLimit ?? 0) * CHARACTERS_PER_TOKEN

/** Where the part that stays word for word begins: in the later half, within the budget, and never at a tool result. */
function splitPoint(messages: Message[], budget: number): number {
  // The user's new prompt always stays. Results that are too large for the budget do not.
  const last = messages.at(-1)
  let split = messages.length - (last && !hasResults(last) ? 1 : 0)
  let size = 0
  for (const [index, message] of [...messages.entries()].reverse()) {
    if ((size += textOf(message).length) > budget || index < messages.length / 2) break
    if (!hasResults(message)) split = index
  }
  return split
}

async function ask(model: Model, prompt: string, cancelSignal: AbortSignal): Promise<string> {
  const events = model.streamAggregated([say('user', prompt)], { systemPrompt: INSTRUCTIONS, cancelSignal })
  let step = await events.next()
  while (!step.done) step = await events.next()
  const answer = textOf(step.value.message).trim()
  if (!answer) throw new Error('The model gave an empty summary.')
  return answer
}

/** Goes through the text in parts, since all of it is by definition too much. */
async function summarise(text: string, model: Model, focus: string, signal: AbortSignal): Promise<string> {
  const wish = focus && `\nThe user wants the notes to keep this above all: ${focus}`
  let partLength = Math.max(MIN_PART_LENGTH, Math.floor(capacityOf(model) / 2))
  let notes = ''
  for (let at = 0; at < text.length;) {
    try {
      notes = await ask(
        model,
        `<notes>\n${notes}\n</notes>\n<new-part>\n${text.slice(at, at + partLength)}\n</new-part>${wish}`,
        signal,
      )
      at += partLength
    } catch (error) {
      // The context is smaller than settings say.
      partLength = Math.floor(Math.min(partLength, text.length - at) / 2)
      if (!(error instanceof ContextWindowOverflowError) || partLength < MIN_PART_LENGTH) throw error
    }
  }
  return notes
}

/** Strands estimates the next request from the usage recorded in a message, which is too high after a summary. */
const withoutUsage = ({ role, content, metadata }: Message): Message =>
  new Message({ role, content, metadata: { custom: metadata?.custom } })

function replaceWithNotes(messages: Message[], notes: string, recent: Message[]): void {
  const { role, content } = say('user', `${HEADING}\n\n${notes}`)
  // The system prompt is built from what the first message records, and must stay the same.
  const opening = new Message({ role, content, metadata: { custom: messages[0]?.metadata?.custom } })
  const reply = recent[0]?.role === 'user' ? [say('assistant', ACKNOWLEDGEMENT)] : []
  messages.splice(0, messages.length, opening, ...reply, ...recent.map(withoutUsage))
}

/** Replaces the older messages with notes when the context fills up. The session's transcript keeps them all. */
export class Summariser extends ConversationManager {
  readonly name = 'weft:summariser'
  readonly #show: (update: SessionUpdate) => void

  constructor(show: (update: SessionUpdate) => void) {
    super({ proactiveCompression: { compressionThreshold: 0.8 } })
    this.#show = show
  }

  async reduce({ agent, model, error }: ConversationManagerReduceOptions): Promise<boolean> {
    const { messages, cancelSignal } = agent
    const capacity = capacityOf(model)
    const split = splitPoint(messages, capacity / 4)
    const [older, recent] = [messages.slice(0, split), messages.slice(split)]
    // No summary makes room for a prompt that is too long by itself.
    if (older.every(isOwn) || (recent[0] && textOf(recent[0]).length > capacity * 2)) return false
    let notes: string
    try {
      notes = await this.#takeNotes(older, model, '', cancelSignal)
    } catch (failure) {
      if (error) throw failure
      return false
    }
    const request = recent.some(isPrompt) ? undefined : older.findLast((one) => isPrompt(one) && !isOwn(one))
    if (request) notes += `\n\nThe request that you are working on:\n${textOf(request).slice(0, capacity / 8)}`
    replaceWithNotes(messages, notes, recent)
    return true
  }

  /** For the user's own request, between turns. False if there is nothing new to summarise. */
  async summariseAll({ messages }: LocalAgent, model: Model, focus: string, signal: AbortSignal): Promise<boolean> {
    if (messages.every(isOwn)) return false
    replaceWithNotes(messages, await this.#takeNotes(messages, model, focus, signal), [])
    messages.push(say('assistant', ACKNOWLEDGEMENT))
    return true
  }

  async #takeNotes(messages: Message[], model: Model, focus: string, signal: AbortSignal): Promise<string> {
    const update = { sessionUpdate: 'compaction_update', compactionId: crypto.randomUUID() } as const
    this.#show({ ...update, status: 'in_progress' })
    try {
      const text = messages.map((message) => `${message.role}: ${textOf(message, RESULT_LENGTH)}`).join('\n\n')
      const notes = await summarise(text, model, focus, signal)
      this.#show({ ...update, status: 'completed', summary: [{ type: 'text', text: notes }] })
      return notes
    } catch (failure) {
      const error = (failure as Error).message
      this.#show(signal.aborted ? { ...update, status: 'cancelled' } : { ...update, status: 'failed', error })
      throw failure
    }
  }
}
