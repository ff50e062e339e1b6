import { Marked } from 'marked'
import { markdownOptions, safeHref } from '../../../common/markdown/dialect.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import { audioTypeOf, type ItemBody } from '../../../common/transcript/index.ts'
import { HTML_STYLE } from './html-style.ts'
import { type Block, bylineOf, type Passage, passageOf, titleOf } from './passages.ts'

/** A second wall behind escaping: the page can run nothing and fetch nothing. */
const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:; base-uri 'none'; form-action 'none'"
const PICTURE = /^image\/(png|jpeg|gif|webp)$/

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' }
const escape = (text: string): string => text.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character)

function link(href: string, html: string): string {
  const safe = safeHref(href)
  return safe ? `<a href="${escape(safe)}" rel="noreferrer">${html}</a>` : html
}

const marked = new Marked(markdownOptions, {
  renderer: {
    link({ href, tokens }) {
      return link(href, this.parser.parseInline(tokens))
    },
    image: ({ href, text }) => link(href, escape(`Image: ${text || href}`)),
    html: ({ text }) => escape(text),
  },
})

const diffLine = (line: string): string =>
  line.startsWith('+') ? `<ins>${line}</ins>` : line.startsWith('-') ? `<del>${line}</del>` : line

const plain = (text: string): string => `<p class="plain">${escape(text)}</p>`

function markdownHtml(text: string): string {
  try {
    return marked.parse(text, { async: false })
  } catch {
    // Thousands of nested quotes overflow the parser's stack, and must not cost the whole export.
    return plain(text)
  }
}

function blockHtml(block: Block): string {
  switch (block.type) {
    case 'markdown':
      return markdownHtml(block.text)
    case 'plain':
      return plain(block.text)
    case 'code': {
      const text = escape(block.text)
      return `<pre><code>${block.language === 'diff' ? text.split('\n').map(diffLine).join('\n') : text}</code></pre>`
    }
    case 'list':
      return `<ul>${block.lines.map((line) => `<li>${escape(line)}</li>`).join('')}</ul>`
    case 'image':
      return PICTURE.test(block.mimeType)
        ? `<img alt="Attached image" src="data:${block.mimeType};base64,${escape(block.data)}">`
        : plain(`(Image, ${block.mimeType})`)
    case 'audio': {
      const type = audioTypeOf(block.mimeType)
      return type
        ? `<audio controls aria-label="Audio" src="data:${type};base64,${escape(block.data)}"></audio>`
        : plain(`(Audio, ${block.mimeType})`)
    }
  }
}

function passageHtml({ role, label, blocks }: Passage): string {
  const body = blocks.map(blockHtml).join('\n')
  const name = escape(label ?? '')
  return body && (role === 'detail' || role === 'reasoning')
    ? `<details class="${role}"><summary>${name}</summary>${body}</details>\n`
    : `<section class="${role}">${name && `<p class="label">${name}</p>`}${body}</section>\n`
}

/** One page that needs no other file, no script and no network. */
export function* htmlDocument(record: SessionRecord, items: Iterable<ItemBody>): Generator<string> {
  const title = escape(titleOf(record))
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${HTML_STYLE}</style>
</head>
<body>
<header><h1>${title}</h1><p>${escape(bylineOf(record))}</p></header>
<main>
`
  for (const item of items) {
    const passage = passageOf(item)
    if (passage) yield passageHtml(passage)
  }
  yield '</main>\n</body>\n</html>\n'
}
