import type { ContentBlock, Message, ToolResultBlock, ToolResultContent } from '@strands-agents/sdk'

export interface Media {
  readonly mimeType: string
  readonly base64: string
  /** A document has one, and an image does not. */
  readonly name?: string
}

type Block = ContentBlock | ToolResultContent

export const dataUrl = ({ mimeType, base64 }: Media): string => `data:${mimeType};base64,${base64}`

export function mediaOf(block: Block): Media | undefined {
  if ((block.type !== 'imageBlock' && block.type !== 'documentBlock') || !('bytes' in block.source)) return undefined
  const base64 = Buffer.from(block.source.bytes).toString('base64')
  return block.type === 'imageBlock'
    ? { mimeType: `image/${block.format}`, base64 }
    : { mimeType: `application/${block.format}`, base64, name: `${block.name}.${block.format}` }
}

export const textIn = (blocks: readonly Block[]): string =>
  blocks
    .flatMap((block) =>
      block.type === 'textBlock' ? block.text : block.type === 'jsonBlock' ? JSON.stringify(block.json) : [],
    )
    .join('\n')

/** For the formats that have no field for a call's failure. */
export function resultText({ status, content }: ToolResultBlock): string {
  const text = textIn(content) || 'The result is attached.'
  return status === 'error' ? text.replace(/^(Error: )?/, 'Error: ') : text
}

/** Items that are already in the provider's format, to go before and after the messages. */
interface Around {
  readonly opening?: unknown[]
  readonly closing?: unknown[]
}

/**
 * Makes the function that writes a request as JSON, with the conversation under `key`. Each request repeats every
 * message before it, so a message is put into the provider's format only once.
 */
export function requestWriter(
  key: string,
  format: (message: Message, previous: Message | undefined) => unknown[],
): (fields: object, messages: Message[], around?: Around) => string {
  const written = new WeakMap<Message, string>()
  const jsonOf = (items: unknown[]): string => JSON.stringify(items).slice(1, -1)
  return (fields, messages, { opening = [], closing = [] } = {}) => {
    const items = messages.map((message, index) => {
      let json = written.get(message)
      if (json === undefined) written.set(message, (json = jsonOf(format(message, messages[index - 1]))))
      return json
    })
    return `${JSON.stringify(fields).slice(0, -1)},"${key}":[${[jsonOf(opening), ...items, jsonOf(closing)].filter(Boolean).join()}]}`
  }
}
