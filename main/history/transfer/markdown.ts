import { fenced } from '../../../common/markdown/fenced.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import type { ItemBody } from '../../../common/transcript/index.ts'
import { type Block, bylineOf, passageOf, titleOf } from './passages.ts'

/** Text on one line that Markdown must not read as markup. */
const inline = (text: string): string =>
  text
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[\\`*[\]<]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')

/** An answer that was cut off inside a code block would swallow the rest of the document. */
function withFencesClosed(text: string): string {
  let open = ''
  for (const [, fence = '', info = ''] of text.matchAll(/^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)$/gm)) {
    if (!open) open = fence
    else if (fence.startsWith(open) && info.trim() === '') open = ''
  }
  return open ? `${text}\n${open}` : text
}

function blockMarkdown(block: Block): string {
  switch (block.type) {
    case 'markdown':
    case 'plain':
      return withFencesClosed(block.text.trimEnd())
    case 'code':
      return fenced(block.text, block.language)
    case 'list':
      return block.lines.map((line) => `- ${inline(line)}`).join('\n')
    case 'image':
      return `(Image, ${inline(block.mimeType)})`
    case 'audio':
      return `(Audio, ${inline(block.mimeType)})`
  }
}

/** The title, then each item in turn, with a heading wherever the speaker changes. */
export function* markdownDocument(record: SessionRecord, items: Iterable<ItemBody>): Generator<string> {
  yield `# ${inline(titleOf(record))}\n\n${inline(bylineOf(record))}\n\n`
  let agentIsSpeaking = false
  for (const item of items) {
    const passage = passageOf(item)
    if (!passage) continue
    const { role, label } = passage
    const body = passage.blocks.map(blockMarkdown).filter(Boolean).join('\n\n')
    const paragraphs = [
      role === 'prompt' ? `## ${label}` : !agentIsSpeaking && '## Agent',
      role !== 'prompt' && label && `**${inline(label)}**`,
      role === 'reasoning' ? body.replace(/^/gm, '> ') : body,
    ].filter(Boolean)
    agentIsSpeaking = role !== 'prompt'
    if (paragraphs.length > 0) yield `${paragraphs.join('\n\n')}\n\n`
  }
}
