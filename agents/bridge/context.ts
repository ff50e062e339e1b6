import {
  type Agent,
  type ContentBlock,
  Message,
  type MessageData,
  TextBlock,
  ToolResultBlock,
} from '@strands-agents/sdk'
import { fieldsOf } from './call-description.ts'
import { ContextLog } from './context-log.ts'
import { INTERRUPTED_TURN } from './early-end.ts'
import { isCausedBy, messageOf } from './errors.ts'
import type { SessionLog } from './store.ts'

/** What Strands answers for the model after any abort. */
const STRANDS_CANCEL_NOTE = 'Cancelled by user'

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
    ? new Message({ role: message.role, content: message.content.map(textOnly), metadata: message.metadata })
    : message

const fromAssistant = (text: string): Message => new Message({ role: 'assistant', content: [new TextBlock(text)] })

/** Keeps the messages that the model sees fit to send, and stored, unless the agent's own SessionManager stores them. */
export class Context {
  readonly log?: ContextLog
  readonly #agent: Agent
  /** What the model had said and begun when the process that ran the last turn died. */
  #lostAnswer = ''

  constructor(agent: Agent, sessionId: string, log: SessionLog<MessageData> | undefined) {
    this.#agent = agent
    this.log = log && !agent.sessionManager ? new ContextLog(sessionId, log) : undefined
  }

  /** `inMemory` is the conversation of the agent that this one replaces. */
  async restore(inMemory: readonly Message[] = []): Promise<void> {
    const { messages: stored = [], draft = '' } = (await this.log?.read()) ?? {}
    this.#lostAnswer = draft
    const messages = stored.length > 0 || this.#agent.sessionManager ? stored : inMemory
    if (messages.length > 0) this.#agent.messages = [...messages]
  }

  async save(): Promise<void> {
    const { messages } = this.#agent
    // Providers refuse a call without its result, so the two are stored together.
    if (!messages.at(-1)?.content.some((block) => block.type === 'toolUseBlock')) await this.log?.save([...messages])
  }

  /** Some providers insist that the roles alternate, which a failure or a crash leaves undone. `said` is what the user has read. */
  closeOpenTurn(said = this.#lostAnswer): void {
    this.#lostAnswer = ''
    this.#forgetQuestions()
    const { messages } = this.#agent
    if (messages.at(-1)?.content.length === 0) messages.pop()
    if (messages.at(-1)?.role === 'user') messages.push(fromAssistant(`${said}\n\n${INTERRUPTED_TURN}`.trimStart()))
  }

  /** For a turn that was aborted, but not by the user. */
  correctCancelNote(): void {
    const { messages } = this.#agent
    const [block] = messages.at(-1)?.content ?? []
    if (block?.type === 'textBlock' && block.text === STRANDS_CANCEL_NOTE && messages.at(-1)?.role === 'assistant')
      messages.splice(-1, 1, fromAssistant(INTERRUPTED_TURN))
  }

  /** Adds the user's words after all else, and keeps the roles alternating. */
  addFromUser(blocks: ContentBlock[]): void {
    if (blocks.length === 0) return
    const { messages } = this.#agent
    const open = messages.at(-1)?.role === 'user' ? messages.pop() : undefined
    messages.push(
      new Message({ role: 'user', content: [...(open?.content ?? []), ...blocks], metadata: open?.metadata }),
    )
  }

  /** Takes out a prompt that got no answer, so that sending it again leaves one copy. */
  withdrawPrompt(): void {
    if (this.#agent.messages.at(-1)?.role === 'user') this.#agent.messages.pop()
  }

  /** Takes out what the model may have refused. Left in, it could fail every later turn too. */
  withdrawRefused(error: unknown): void {
    const { messages } = this.#agent
    const last = messages.at(-1)
    // An image of any age fails a model that takes none, as after a switch of models.
    if (ABOUT_MEDIA.test(messageOf(error))) messages.splice(0, messages.length, ...messages.map(withoutMedia))
    // These two say that the message was not at fault.
    else if (last && !isCausedBy(error, 'ModelThrottledError') && !isCausedBy(error, 'RequestError'))
      messages.splice(-1, 1, withoutMedia(last))
  }

  /** An agent with an interrupt that a cancel or a crash has left unanswered would take no other prompt. */
  #forgetQuestions(): void {
    const snapshot = this.#agent.takeSnapshot({ include: ['interrupts'] })
    if (!fieldsOf(snapshot.data.interrupts).activated) return
    this.#agent.loadSnapshot({ ...snapshot, data: { interrupts: { interrupts: {}, activated: false } } })
  }
}
