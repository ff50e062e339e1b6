import { type Agent, type ContentBlock, Message, TextBlock, ToolResultBlock } from '@strands-agents/sdk'
import { fieldsOf } from './call-description.ts'
import { type SessionLog, tryWrite } from './store.ts'

type MessageData = ReturnType<Message['toJSON']>

/** Strands adds a call to the messages only together with the results of all that were made with it. */
const INTERRUPTED = '[This turn was interrupted. Tool calls that are not shown here may have run.]'

const withoutMedia = <Block extends { type: string }>(blocks: readonly Block[]): (Block | TextBlock)[] =>
  blocks.map((block) =>
    /^(image|document|video|audio)Block$/.test(block.type)
      ? new TextBlock('[An attachment was left out, because the model did not take it.]')
      : block,
  )

const textOnly = (block: ContentBlock): ContentBlock =>
  block.type === 'toolResultBlock'
    ? new ToolResultBlock({ toolUseId: block.toolUseId, status: block.status, content: withoutMedia(block.content) })
    : block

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

  /** The model has refused the last message. Left as it is, it could fail every later turn too. */
  withdrawRefused({ tooLong }: { tooLong: boolean }): void {
    const { messages } = this.#agent
    const last = messages.at(-1)
    if (last?.role !== 'user') return
    if (tooLong && !last.content.some((block) => block.type === 'toolResultBlock')) messages.pop()
    else messages.splice(-1, 1, new Message({ role: 'user', content: withoutMedia(last.content).map(textOnly) }))
  }

  /** An agent with an interrupt that a cancel or a crash has left unanswered would take no other prompt. */
  #forgetQuestions(): void {
    const snapshot = this.#agent.takeSnapshot({ include: ['interrupts'] })
    if (!fieldsOf(snapshot.data.interrupts).activated) return
    this.#agent.loadSnapshot({ ...snapshot, data: { interrupts: { interrupts: {}, activated: false } } })
  }
}
