import { OpenAI, type ClientOptions } from 'openai'
import type { ResponseCreateParamsStreaming, ResponseStreamEvent } from 'openai/resources/responses/responses'

/** Strands reads a call's arguments only from the events that stream them, and takes a broken-off answer for a whole one. */
async function* repair(events: AsyncIterable<ResponseStreamEvent>): AsyncGenerator<object> {
  let hasEnded = false
  for await (const event of events) {
    if (event.type === 'response.output_item.done' && event.item.type === 'function_call') {
      yield { type: 'response.function_call_arguments.done', item_id: event.item.id, arguments: event.item.arguments }
    }
    hasEnded ||= event.type === 'response.completed' || event.type === 'response.incomplete'
    yield event
  }
  if (!hasEnded) throw new Error('the connection ended in the middle of the answer')
}

/** As much of OpenAI's client as Strands' Responses model uses. */
export function responsesClient(options: ClientOptions): OpenAI {
  const { responses } = new OpenAI(options)
  const create = async (
    request: ResponseCreateParamsStreaming,
    init: OpenAI.RequestOptions,
  ): Promise<AsyncIterable<object>> => repair(await responses.create(request, init))
  return { responses: { create } } as unknown as OpenAI
}
