import {
  type ContentBlock,
  ContextWindowOverflowError,
  ConversationManager,
  type ConversationManagerReduceOptions,
  Message,
  type Model,
  TextBlock,
  type ToolResultContent,
} from '@strands-agents/sdk'
import type { SessionHandle } from '../bridge/index.ts'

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
  let answer = ''
  for await (const event of model.stream([say('user', prompt)], { systemPrompt: INSTRUCTIONS, cancelSignal })) {
    if (event.type === 'modelContentBlockDeltaEvent' && event.delta.type === 'textDelta') answer += event.delta.text
  }
  if (!answer.trim()) throw new Error('The model gave an empty summary.')
  return answer
}

/** Goes through the text in parts, since all of it is by definition too much. */
async function summarise(text: string, model: Model, partLength: number, signal: AbortSignal): Promise<string> {
  let notes = ''
  for (let at = 0; at < text.length;) {
    try {
      notes = await ask(
        model,
        `<notes>\n${notes}\n</notes>\n<new-part>\n${text.slice(at, at + partLength)}\n</new-part>`,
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

/** Replaces the older messages with notes when the context fills up. The session's transcript keeps them all. */
export class Summariser extends ConversationManager {
  readonly name = 'weft:summariser'
  readonly #session: SessionHandle

  constructor(session: SessionHandle) {
    super({ proactiveCompression: { compressionThreshold: 0.8 } })
    this.#session = session
  }

  async reduce({ agent, model, error }: ConversationManagerReduceOptions): Promise<boolean> {
    const { messages, cancelSignal } = agent
    const capacity = (model.getConfig().contextWindowLimit ?? 0) * CHARACTERS_PER_TOKEN
    const split = splitPoint(messages, capacity / 4)
    const [older, recent] = [messages.slice(0, split), messages.slice(split)]
    // No summary makes room for a prompt that is too long by itself.
    if (older.every(isOwn) || (recent[0] && textOf(recent[0]).length > capacity * 2)) return false

    const update = { sessionUpdate: 'compaction_update', compactionId: crypto.randomUUID() } as const
    this.#session.update({ ...update, status: 'in_progress' })
    let notes: string
    try {
      const text = older.map((message) => `${message.role}: ${textOf(message, RESULT_LENGTH)}`).join('\n\n')
      notes = await summarise(text, model, Math.max(MIN_PART_LENGTH, Math.floor(capacity / 2)), cancelSignal)
    } catch (failure) {
      this.#session.update(
        cancelSignal.aborted
          ? { ...update, status: 'cancelled' }
          : { ...update, status: 'failed', error: (failure as Error).message },
      )
      if (error) throw failure
      return false
    }
    this.#session.update({ ...update, status: 'completed', summary: [{ type: 'text', text: notes }] })

    const isPrompt = (message: Message): boolean => message.role === 'user' && !hasResults(message)
    const request = recent.some(isPrompt)
      ? undefined
      : older.findLast((message) => isPrompt(message) && !isOwn(message))
    const reminder = request
      ? `\n\nThe request that you are working on:\n${textOf(request).slice(0, capacity / 8)}`
      : ''
    const opening = [
      say('user', `${HEADING}\n\n${notes}${reminder}`),
      ...(recent[0]?.role === 'user' ? [say('assistant', ACKNOWLEDGEMENT)] : []),
    ]
    // Strands estimates the next request from the usage recorded in these, which is now too high.
    messages.splice(
      0,
      messages.length,
      ...opening,
      ...recent.map(({ role, content }) => new Message({ role, content })),
    )
    return true
  }
}
