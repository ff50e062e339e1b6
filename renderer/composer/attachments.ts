import type { SessionState } from '../../common/sessions.ts'
import { type PromptBlock, textOf } from '../../common/transcript/index.ts'
import type { Draft } from '../app/index.ts'
import { baseName, formatBytes } from '../ui/index.ts'

const fileLimit = 10_000_000
const messageLimit = 30_000_000
const imageTypes = ['image/png', 'image/jpeg', 'image/gif', 'image/webp']

/** Playlists, which are text, have an audio type too. */
const isAudio = (type: string): boolean => type.startsWith('audio/') && !/mpegurl|scpls/.test(type)

const fileUri = (path: string): string =>
  `file:///${path
    .replace(/^\//, '')
    .split(/[/\\]/)
    .map(encodeURIComponent)
    .join('/')
    .replace(/^(\w)%3A/, '$1:')}`

export const mentionOf = (path: string, absolute: string): PromptBlock => ({
  type: 'resource_link',
  name: path,
  uri: fileUri(absolute),
})

function readBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve((reader.result as string).replace(/^[^,]*,/, ''))
    reader.onerror = () => reject(reader.error)
    reader.readAsDataURL(file)
  })
}

function decodeUtf8(bytes: ArrayBuffer): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes)
  } catch {
    return undefined
  }
}

/** A pasted or dropped file as a block. A page is not told where the file lives, so its content goes along. */
export async function readAttachment(file: File, attached: readonly PromptBlock[]): Promise<PromptBlock> {
  if (file.size > fileLimit) {
    throw new Error(
      `${file.name} is ${formatBytes(file.size)}, and the limit is ${formatBytes(fileLimit)}. Mention it with @ instead.`,
    )
  }
  if (JSON.stringify(attached).length + file.size > messageLimit) {
    throw new Error(`${file.name} does not fit: the attachments of one message may total ${formatBytes(messageLimit)}.`)
  }
  const uri = `attachment:///${encodeURIComponent(file.name)}`
  if (imageTypes.includes(file.type)) return { type: 'image', uri, mimeType: file.type, data: await readBase64(file) }
  if (isAudio(file.type)) return { type: 'audio', uri, mimeType: file.type, data: await readBase64(file) }
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} cannot be read. A folder cannot be attached.`)
  })
  const text = decodeUtf8(bytes)
  if (text !== undefined && !text.includes('\0')) return { type: 'resource', resource: { uri, text } }
  // Windows calls a CSV file an Excel sheet.
  const mimeType = /\.(csv|tsv|txt|log|sql|ini)$/i.test(file.name) ? 'text/plain' : file.type || undefined
  return { type: 'resource', resource: { uri, mimeType, blob: await readBase64(file) } }
}

export function attachmentName(block: PromptBlock): string {
  if (block.type === 'resource_link') return block.name
  const uri = block.type === 'resource' ? block.resource.uri : block.type !== 'text' && block.uri
  return uri ? decodeURIComponent(baseName(uri)) : block.type
}

/** Why the agent cannot take this block, if it cannot. */
export function refusal(block: PromptBlock, accepts: SessionState['accepts']): string | undefined {
  if (block.type === 'image' && accepts?.images === false) return 'This agent does not take images.'
  if (block.type === 'audio' && accepts?.audio === false && !accepts.files) return 'This agent does not take audio.'
  if (block.type !== 'resource' || !('blob' in block.resource)) return undefined
  if (block.resource.mimeType?.startsWith('text/'))
    return 'This file is not UTF-8 text. Save it as UTF-8, and attach it again.'
  return accepts?.files === false ? 'This agent takes text files only.' : undefined
}

/** The blocks to send. A mention counts while its `@name` is still in the text. */
export function toBlocks({ text, attachments }: Draft, accepts: SessionState['accepts']): PromptBlock[] {
  const attached = attachments.flatMap((block): PromptBlock[] => {
    const reason = refusal(block, accepts)
    if (reason) throw new Error(`${reason} Remove ${attachmentName(block)} to go on.`)
    if (block.type === 'resource_link') return text.includes(`@${block.name}`) ? [block] : []
    if (block.type === 'resource' && 'text' in block.resource && !accepts?.files) {
      return [{ type: 'text', text: `\nThe attached file ${attachmentName(block)}:\n\n${block.resource.text}` }]
    }
    if (block.type === 'audio' && !accepts?.audio) {
      const { uri = 'attachment:///audio', mimeType, data } = block
      return [{ type: 'resource', resource: { uri, mimeType, blob: data } }]
    }
    return [block]
  })
  return text.trim() ? [{ type: 'text', text: text.trimEnd() }, ...attached] : attached
}

export const toDraft = (blocks: readonly PromptBlock[]): Draft => ({
  text: textOf(blocks),
  attachments: blocks.filter((block) => block.type !== 'text'),
})
