import type { AgentPart, PromptBlock } from '../../../common/transcript/index.ts'
import type { Dialect } from '../profiles/dialect.ts'
import { type Json, object } from '../wire/json.ts'
import { blockOf } from './content.ts'
import { isControlsUpdate } from './controls.ts'
import { Translator } from './translator.ts'

/** Turns the history that `session/load` replays into turns. ACP marks none, so each user message starts one. */
export class Replay {
  readonly #translator: Translator
  readonly #emit: (part: AgentPart) => void
  #prompt: PromptBlock[] = []
  #promptId: unknown
  #inTurn = false

  constructor(dialect: Dialect, cwd: string, emit: (part: AgentPart) => void) {
    this.#translator = new Translator(dialect, cwd, emit)
    this.#emit = emit
  }

  apply(update: Json): void {
    if (isControlsUpdate(update)) return
    if (update.sessionUpdate === 'user_message_chunk') return this.#addToPrompt(update)
    this.#openTurn()
    this.#inTurn = true
    this.#translator.apply(update)
  }

  end(): void {
    this.#openTurn()
    this.#finishTurn()
  }

  #addToPrompt({ content, messageId }: Json): void {
    if (messageId != null && messageId !== this.#promptId) this.#openTurn()
    this.#promptId = messageId
    const block = blockOf(object(content))
    const last = this.#prompt.at(-1)
    if (block?.type === 'text' && last?.type === 'text')
      this.#prompt.splice(-1, 1, { ...last, text: last.text + block.text })
    else if (block) this.#prompt.push(block)
  }

  #openTurn(): void {
    if (this.#prompt.length === 0) return
    this.#finishTurn()
    this.#emit({ type: 'prompt', blocks: this.#prompt })
    this.#prompt = []
    this.#inTurn = true
    this.#translator.startTurn()
  }

  #finishTurn(): void {
    if (!this.#inTurn) return
    this.#inTurn = false
    this.#translator.close()
    this.#translator.finishTurn({})
  }
}
