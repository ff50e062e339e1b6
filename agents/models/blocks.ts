import type { ContentBlockDelta, ModelStreamEvent } from '@strands-agents/sdk'

/** The key of a call's input when the model did not write a JSON object. The tool then tells it what is missing. */
const UNREADABLE = 'arguments_that_are_not_a_json_object'

export function parseObject(input: string): object | undefined {
  try {
    const value: unknown = JSON.parse(input)
    return typeof value === 'object' && value && !Array.isArray(value) ? value : undefined
  } catch {
    return undefined
  }
}

/** Nine letters and digits, which is all that Mistral takes. */
export const newCallId = (): string => crypto.randomUUID().replaceAll('-', '').slice(0, 9)

/** Frames the pieces of an answer in the start and stop events that Strands needs around each block. */
export class Blocks {
  hasBegun = false
  hasCalls = false
  #input = ''
  #open?: ContentBlockDelta['type'];

  *write(delta: ContentBlockDelta): Generator<ModelStreamEvent> {
    this.hasBegun = true
    if (this.#open !== delta.type) {
      yield* this.close()
      this.#open = delta.type
      yield { type: 'modelContentBlockStartEvent' }
    }
    yield { type: 'modelContentBlockDeltaEvent', delta }
  }

  /** Ends a block of reasoning with what its provider wants back. */
  *sign(signature: string): Generator<ModelStreamEvent> {
    yield* this.write({ type: 'reasoningContentDelta', signature })
    yield* this.close()
  }

  /** The client hears of the call now. Its input is passed on whole when the block is closed. */
  *startCall(toolUseId: string, name: string, reasoningSignature?: string): Generator<ModelStreamEvent> {
    yield* this.close()
    this.hasBegun = this.hasCalls = true
    this.#open = 'toolUseInputDelta'
    this.#input = ''
    yield { type: 'modelContentBlockStartEvent', start: { type: 'toolUseStart', name, toolUseId, reasoningSignature } }
  }

  addToCall(input: string): void {
    this.#input += input
  }

  *call(toolUseId: string, name: string, input: string, reasoningSignature?: string): Generator<ModelStreamEvent> {
    yield* this.startCall(toolUseId, name, reasoningSignature)
    this.addToCall(input)
    yield* this.close()
  }

  *close(): Generator<ModelStreamEvent> {
    if (this.#open === 'toolUseInputDelta') {
      // The model gets to see its mistake and to try again, where an error here would end the turn.
      const input = JSON.stringify(parseObject(this.#input || '{}') ?? { [UNREADABLE]: this.#input.slice(0, 2000) })
      yield { type: 'modelContentBlockDeltaEvent', delta: { type: 'toolUseInputDelta', input } }
    }
    if (this.#open) yield { type: 'modelContentBlockStopEvent' }
    this.#open = undefined
  }
}
