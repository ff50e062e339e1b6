import { type Agent, type ContentBlock, Message, TextBlock, ToolResultBlock } from '@strands-agents/sdk'
import { fieldsOf } from './call-description.ts'
import { isCausedBy, messageOf } from './errors.ts'
import { type SessionLog, tryWrite } from './store.ts'

type MessageData = ReturnType<Message['toJSON']>

/** Strands adds a call to the messages only together with the results of all that were made with it. */
const INTERRUPTED = '[This turn was interrupted. Tool calls that are not shown here may have run.]'

const ABOUT_MEDIA = /\b(images?|image_url|multimodal|pdf)\b/i

const isMedia = ({ type }: { type: string }): boolean => /^(image|document|video|audio)Block$/.test(type)

const holdsMedia = (block: ContentBlock): boolean =>
  block.type === 'toolResultBlock' ? block.content.some(isMedia) : isMedia(block)

const noteForMedia = <Block extends { type: string }>(block: Block): Block | TextBlock =>
  isMedia(block) ? new TextBlock('[An attachment was left out, because the model did not take it.]') : block

const textOnly = (block: ContentBlock): ContentBlock =>
  block.type === 'toolResultBlock'
    ? new ToolResultBlock({
        toolUseId: block.toolUseId,
        status: block.status,
        content: block.content.map(noteForMedia),
      })
    : noteForMedia(block)

const withoutMedia = (message: Message): Message =>
  message.content.some(holdsMedia)
    ? new Message({ role: message.role, content: message.content.map(textOnly) })
    : message

/** Keeps the messages that the model sees fit to send, and stored, unless the agent's own SessionManager stores them. */
export class Context {
  readonly #agent: Agent
  readonly #sessionId: string
  readonly #log?: SessionLog<MessageData>
  #stored: readonly Message[] = []

  constructor(agent: Agent, sessionId: string, log: SessionLog<MessageData> | undefined) {
    this.#agent = agent
    this.#sessionId = sessionId
    this.#log = agent.sessionManager ? undefined : log
  }

  /** `inMemory` is the conversation of the agent that this one replaces. */
  async restore(inMemory: readonly Message[] = []): Promise<void> {
    const stored: Message[] = []
    for await (const data of this.#log?.read(this.#sessionId) ?? []) stored.push(Message.fromMessageData(data))
    this.#stored = stored
    const messages = stored.length > 0 || this.#agent.sessionManager ? stored : inMemory
    if (messages.length > 0) this.#agent.messages = [...messages]
  }

  /** Appends what is new. Only a summary or a sliding window makes it write everything again. */
  async save(): Promise<void> {
    const log = this.#log
    const messages = [...this.#agent.messages]
    // Providers refuse a call without its result, so the two are stored together.
    if (!log || messages.at(-1)?.content.some((block) => block.type === 'toolUseBlock')) return
    const hasGrown = this.#stored.every((message, index) => message === messages[index])
    const entries = messages.slice(hasGrown ? this.#stored.length : 0).map((message) => message.toJSON())
    if (hasGrown && entries.length === 0) return
    const write = hasGrown ? log.append.bind(log) : log.replace.bind(log)
    if (await tryWrite(this.#sessionId, () => write(this.#sessionId, entries))) this.#stored = messages
  }

  /** Some providers insist that the roles alternate, which a failure or a crash leaves undone. `said` is what the user has read. */
  closeOpenTurn(said = ''): void {
    this.#forgetQuestions()
    const { messages } = this.#agent
    if (messages.at(-1)?.content.length === 0) messages.pop()
    if (messages.at(-1)?.role !== 'user') return
    const text = `${said}\n\n${INTERRUPTED}`.trimStart()
    messages.push(new Message({ role: 'assistant', content: [new TextBlock(text)] }))
  }

  /** Takes out what the model may have refused. Left in, it could fail every later turn too. */
  withdrawRefused(error: unknown): void {
    const { messages } = this.#agent
    const last = messages.at(-1)
    if (last?.role !== 'user') return
    const isPrompt = !last.content.some((block) => block.type === 'toolResultBlock')
    if (isPrompt && isCausedBy(error, 'ContextWindowOverflowError')) messages.pop()
    // An image of any age fails a model that takes none, as after a switch of models.
    else if (ABOUT_MEDIA.test(messageOf(error))) messages.splice(0, messages.length, ...messages.map(withoutMedia))
    // These two say that the message was not at fault.
    else if (!isCausedBy(error, 'ModelThrottledError') && !isCausedBy(error, 'RequestError'))
      messages.splice(-1, 1, withoutMedia(last))
  }

  /** An agent with an interrupt that a cancel or a crash has left unanswered would take no other prompt. */
  #forgetQuestions(): void {
    const snapshot = this.#agent.takeSnapshot({ include: ['interrupts'] })
    if (!fieldsOf(snapshot.data.interrupts).activated) return
    this.#agent.loadSnapshot({ ...snapshot, data: { interrupts: { interrupts: {}, activated: false } } })
  }
}
