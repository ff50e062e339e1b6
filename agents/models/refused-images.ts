import { type ContentBlock, Message, TextBlock, ToolResultBlock } from '@strands-agents/sdk'
import type { WorkerModel } from '../../common/worker-config.ts'

// An image stays in the conversation, so a model that refuses it would refuse every later request too.

const PLACEHOLDER = new TextBlock('[An image was here, which this model cannot read.]')

/** By model and message id, the text that is sent in a message's place. Another model still gets the images. */
const replacements = new WeakMap<WorkerModel, Map<string, Message>>()

const isImage = ({ type }: { readonly type: string }): boolean => type === 'imageBlock'

const hasImage = (block: ContentBlock): boolean =>
  block.type === 'toolResultBlock' ? block.content.some(isImage) : isImage(block)

function withoutImage(block: ContentBlock): ContentBlock {
  if (block.type !== 'toolResultBlock') return isImage(block) ? PLACEHOLDER : block
  const content = block.content.map((part) => (isImage(part) ? PLACEHOLDER : part))
  return new ToolResultBlock({ toolUseId: block.toolUseId, status: block.status, content })
}

/** Keeps the images of these messages from the model from now on. False if they have none. */
export function noteRefusedImages(messages: readonly Message[], model: WorkerModel): boolean {
  const refused = messages.filter(({ content }) => content.some(hasImage))
  const known = replacements.get(model) ?? new Map<string, Message>()
  for (const { trackingId, role, content } of refused)
    known.set(trackingId, new Message({ role, content: content.map(withoutImage) }))
  replacements.set(model, known)
  return refused.length > 0
}

export function withoutRefusedImages(messages: Message[], model: WorkerModel): Message[] {
  const known = replacements.get(model)
  return known ? messages.map((message) => known.get(message.trackingId) ?? message) : messages
}
