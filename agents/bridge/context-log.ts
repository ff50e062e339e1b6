import { Message, type MessageData } from '@strands-agents/sdk'
import { type SessionLog, tryWrite } from './store.ts'

const DRAFT_INTERVAL_MS = 500

const draftEntry = (text: string): MessageData => ({
  role: 'assistant',
  content: [{ text }],
  metadata: { custom: { draft: true } },
})

/**
 * Stores the messages that the model sees. Between them it stores drafts: pieces of the answer that is under way, which
 * count only if the process dies before the next message.
 */
export class ContextLog {
  readonly #sessionId: string
  readonly #log: SessionLog<MessageData>
  #stored: readonly Message[] = []
  #draft = ''
  #timer?: NodeJS.Timeout
  #written: Promise<unknown> = Promise.resolve()

  constructor(sessionId: string, log: SessionLog<MessageData>) {
    this.#sessionId = sessionId
    this.#log = log
  }

  async read(): Promise<{ messages: readonly Message[]; draft: string }> {
    const messages: Message[] = []
    let draft = ''
    for await (const data of this.#log.read(this.#sessionId)) {
      const [block] = data.content
      if (data.metadata?.custom?.draft && block && 'text' in block) draft += block.text
      else {
        messages.push(Message.fromMessageData(data))
        draft = ''
      }
    }
    this.#stored = messages
    return { messages, draft }
  }

  /** Appends what is new. Only a change to stored messages, such as a summary, makes it write everything again. */
  async save(messages: readonly Message[]): Promise<void> {
    this.#takeDraft()
    const hasGrown = this.#stored.every((message, index) => message === messages[index])
    const entries = messages.slice(hasGrown ? this.#stored.length : 0).map((message) => message.toJSON())
    if (hasGrown && entries.length === 0) return
    if (await this.#write(hasGrown ? 'append' : 'replace', entries)) this.#stored = messages
  }

  addToDraft(text: string): void {
    this.#draft += text
    this.#timer ??= setTimeout(() => void this.saveDraft(), DRAFT_INTERVAL_MS)
  }

  async saveDraft(): Promise<void> {
    const text = this.#takeDraft()
    if (text) await this.#write('append', [draftEntry(text)])
  }

  #takeDraft(): string {
    const text = this.#draft
    clearTimeout(this.#timer)
    this.#timer = undefined
    this.#draft = ''
    return text
  }

  #write(how: 'append' | 'replace', entries: MessageData[]): Promise<boolean> {
    const written = this.#written.then(() => tryWrite(this.#sessionId, () => this.#log[how](this.#sessionId, entries)))
    this.#written = written
    return written
  }
}
