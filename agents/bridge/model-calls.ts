import { type Agent, InvokeModelStage, MaxTokensError, Message, TextBlock } from '@strands-agents/sdk'
import { untilAborted } from './abortable.ts'
import { noteForAnswer } from './early-end.ts'

/**
 * Strands throws away an answer that is cancelled or runs out of tokens, so the model forgets what the user has read,
 * and its Anthropic and Google models notice a cancel only at their next token. This mends both.
 */
export function keepUnfinishedAnswers(agent: Agent): () => void {
  return agent.addMiddleware(InvokeModelStage, async function* (context, next) {
    const signal = context.agent.cancelSignal
    let text = ''
    try {
      return yield* untilAborted(next(context), signal, (update) => {
        const event = update.type === 'modelStreamUpdateEvent' ? update.event : undefined
        if (event?.type === 'modelContentBlockDeltaEvent' && event.delta.type === 'textDelta') text += event.delta.text
      })
    } catch (error) {
      if (!signal.aborted && !(error instanceof MaxTokensError)) throw error
      const note = signal.aborted ? noteForAnswer(signal) : '[This answer ran out of tokens.]'
      const message = new Message({ role: 'assistant', content: [new TextBlock(`${text}\n\n${note}`.trimStart())] })
      return { result: { message, stopReason: signal.aborted ? 'cancelled' : 'maxTokens' } }
    }
  })
}
