import { FileText, Link, MessageSquare } from 'lucide-react'
import type { ReactNode } from 'react'
import { safeHref } from '../../../common/markdown/dialect.ts'
import { mentionIn } from '../../../common/mentions.ts'
import type { PromptBlock } from '../../../common/transcript/index.ts'
import { openSession } from '../../app/index.ts'
import { CodeBlock, decodeAddress, fileOfLink, PlainText } from '../../code/index.ts'
import { baseName, Dialog, formatBytes, showDialog } from '../../ui/index.ts'
import styles from './Attachments.module.css'
import { useReader } from '../context.ts'
import { Picture } from './Picture.tsx'
import { Sound } from './Sound.tsx'

function showFile(name: string, text: string): void {
  showDialog((close) => (
    <Dialog title={name} size="large" onClose={close}>
      <CodeBlock code={text} language={name} maxHeight={innerHeight * 0.6} />
    </Dialog>
  ))
}

/** A mentioned session opens. A mentioned agent is plain from the prompt's text. */
function MentionChip({ block }: { readonly block: PromptBlock }): ReactNode {
  const mention = mentionIn(block)
  if (mention?.kind !== 'session') return null
  return (
    <button type="button" className={styles.chip} onClick={() => openSession(mention.id)}>
      <MessageSquare size={13} />
      <span className="truncate">{mention.name}</span>
    </button>
  )
}

function FileChip({ uri, name, text, size }: { uri: string; name?: string; text?: string; size?: number }): ReactNode {
  const { openFile } = useReader()
  const [file, href] = [uri.startsWith('file:') ? fileOfLink(uri) : undefined, safeHref(uri)]
  const shown = name ?? baseName(decodeAddress(uri))
  const chip = { className: styles.chip, 'data-tooltip': file?.path ?? uri.slice(0, 300) }
  const label = (
    <>
      {href ? <Link size={13} /> : <FileText size={13} />}
      <span className="truncate">{shown}</span>
      {size !== undefined && <span className={styles.size}>{formatBytes(size)}</span>}
    </>
  )
  const open = text === undefined ? file && (() => openFile(file)) : () => showFile(shown, text)
  if (open)
    return (
      <button type="button" onClick={open} {...chip}>
        {label}
      </button>
    )
  return href ? (
    <a href={href} target="_blank" rel="noopener noreferrer" {...chip}>
      {label}
    </a>
  ) : (
    <span {...chip}>{label}</span>
  )
}

function drawBlock(block: PromptBlock, key: number, all: readonly PromptBlock[]): ReactNode {
  switch (block.type) {
    case 'text':
      return (
        <div key={key} className={styles.text}>
          <PlainText text={block.text} />
        </div>
      )
    case 'image':
      return <Picture key={key} {...block} small={all.length > 1} />
    case 'audio':
      return <Sound key={key} {...block} name={block.uri && baseName(decodeAddress(block.uri))} />
    case 'resource_link':
      if (mentionIn(block)) return <MentionChip key={key} block={block} />
      return <FileChip key={key} uri={block.uri} name={block.title ?? block.name} size={block.size} />
    case 'resource': {
      const { resource } = block
      if ('text' in resource) return <FileChip key={key} uri={resource.uri} text={resource.text} />
      if (resource.mimeType?.startsWith('image/'))
        return <Picture key={key} data={resource.blob} mimeType={resource.mimeType} small={all.length > 1} />
      return <FileChip key={key} uri={resource.uri} size={resource.blob.length * 0.75} />
    }
  }
}

/** Images, audio and files, in a prompt, an answer or the result of a call. */
export function Attachments({ blocks }: { readonly blocks: readonly PromptBlock[] }): ReactNode {
  return blocks.length > 0 && <div className={styles.attachments}>{blocks.map(drawBlock)}</div>
}
