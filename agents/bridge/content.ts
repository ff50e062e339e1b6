import { basename } from 'node:path'
import { fileURLToPath } from 'node:url'
import * as acp from '@agentclientprotocol/sdk'
import {
  type ContentBlock,
  DocumentBlock,
  ImageBlock,
  type ImageFormat,
  TextBlock,
  type ToolResultBlock,
  type ToolResultContent,
} from '@strands-agents/sdk'
import { fieldsOf } from './call-description.ts'

const TITLE_LENGTH = 60

const imageFormats: Record<string, ImageFormat> = {
  'image/png': 'png',
  'image/jpeg': 'jpeg',
  'image/jpg': 'jpeg',
  'image/gif': 'gif',
  'image/webp': 'webp',
}

const bytesOf = (base64: string): Uint8Array => new Uint8Array(Buffer.from(base64, 'base64'))

/** Tools take paths, so that is how a model should hear of a file. */
function placeOf(uri: string): string {
  try {
    return fileURLToPath(uri)
  } catch {
    return uri
  }
}

export function toImage(mimeType: string, data: string): ImageBlock | undefined {
  const format = imageFormats[mimeType.toLowerCase()]
  return format && new ImageBlock({ format, source: { bytes: bytesOf(data) } })
}

function fromResource(resource: acp.EmbeddedResourceResource): ContentBlock {
  const place = placeOf(resource.uri)
  if ('text' in resource)
    return new TextBlock(`<attachment source=${JSON.stringify(place)}>\n${resource.text}\n</attachment>`)
  const mimeType = resource.mimeType ?? 'binary'
  if (mimeType === 'application/pdf') {
    // Bedrock takes few characters in a document's name.
    const name = basename(place).replace(/[^a-z0-9]+/gi, '-')
    return new DocumentBlock({ name, format: 'pdf', source: { bytes: bytesOf(resource.blob) } })
  }
  return (
    toImage(mimeType, resource.blob) ??
    new TextBlock(`[The user attached ${place} (${mimeType}), which cannot be shown.]`)
  )
}

function toStrandsBlock(block: acp.ContentBlock): ContentBlock {
  if (block.type === 'text') return new TextBlock(block.text)
  if (block.type === 'resource_link') return new TextBlock(`[${block.name}](${placeOf(block.uri)})`)
  if (block.type === 'resource') return fromResource(block.resource)
  const image = block.type === 'image' && toImage(block.mimeType, block.data)
  if (image) return image
  throw acp.RequestError.invalidParams(
    undefined,
    `a prompt can hold PNG, JPEG, GIF and WebP images, but no ${block.mimeType}`,
  )
}

export function toStrandsBlocks(prompt: acp.ContentBlock[]): ContentBlock[] {
  const blocks = prompt.filter((block) => block.type !== 'text' || block.text.trim())
  if (blocks.length === 0) throw acp.RequestError.invalidParams(undefined, 'the prompt is empty')
  return blocks.map(toStrandsBlock)
}

/** A prompt of nothing but text becomes one string. */
export function toStrandsPrompt(prompt: acp.ContentBlock[]): string | ContentBlock[] {
  const blocks = toStrandsBlocks(prompt)
  if (prompt.some(({ type }) => type !== 'text')) return blocks
  return blocks.map((block) => (block.type === 'textBlock' ? block.text : '')).join('\n')
}

export function toAcpContent(block: ContentBlock | ToolResultContent): acp.ContentBlock[] {
  if (block.type === 'textBlock') return [{ type: 'text', text: block.text }]
  if (block.type === 'jsonBlock') return [{ type: 'text', text: JSON.stringify(block.json, null, 2) }]
  if (block.type === 'documentBlock') return [{ type: 'text', text: `[Document: ${block.name}]` }]
  if (block.type !== 'imageBlock' || block.source.type !== 'imageSourceBytes') return []
  const mimeType = `image/${block.format === 'jpg' ? 'jpeg' : block.format}`
  return [{ type: 'image', mimeType, data: Buffer.from(block.source.bytes).toString('base64') }]
}

export const resultContent = (result: ToolResultBlock): acp.ToolCallContent[] =>
  result.content.flatMap(toAcpContent).map((content) => ({ type: 'content', content }))

export const textContent = (text: string): acp.ToolCallContent => ({ type: 'content', content: { type: 'text', text } })

/** A client marks the text that it adds by itself, such as the account of a hand-off. */
const isFromClient = ({ _meta }: acp.ContentBlock): boolean => fieldsOf(_meta?.weft).context === true

/** The start of the user's text, cut between words. */
export function titleOf(prompt: acp.ContentBlock[]): string | null {
  const text = prompt.map((block) => (block.type === 'text' && !isFromClient(block) ? block.text : '')).join(' ')
  const words = text
    .trim()
    .slice(0, TITLE_LENGTH * 20)
    .replace(/\s+/g, ' ')
  if (words.length <= TITLE_LENGTH) return words || null
  const space = words.lastIndexOf(' ', TITLE_LENGTH)
  return `${words.slice(0, space > 0 ? space : TITLE_LENGTH).replace(/[\uD800-\uDBFF]$/, '')}…`
}
