import { decodeHTMLStrict } from 'entities'
import type { MarkedToken, Token } from 'marked'
import { BlockSplitter } from '../../../common/markdown/block-splitter.ts'
import { isDrawn } from '../../../common/markdown/dialect.ts'
import { parse } from '../../../common/markdown/parse.ts'

interface ShownText {
  /** What a reader sees, with a line break between blocks. */
  readonly text: string
  /** What lies behind it: the addresses of links, and the sources of formulas and diagrams. */
  readonly sources: string
}

/** Markdown as the window draws it, without the drawing. */
export function shownText(markdown: string): ShownText {
  const sources: string[] = []
  const behind = (source: string): string => {
    sources.push(source)
    return '\n'
  }
  const code = (text: string, language?: string): string => (isDrawn(language) ? behind(text) : `\n${text}\n`)
  const read = (tokens: readonly Token[]): string => (tokens as MarkedToken[]).map(readToken).join('')
  const lines = (parts: readonly { tokens: Token[] }[]): string =>
    parts.map(({ tokens }) => `\n${read(tokens)}`).join('')

  function readToken(token: MarkedToken): string {
    switch (token.type) {
      case 'text':
        return token.tokens ? read(token.tokens) : decodeHTMLStrict(token.text)
      case 'escape':
        return token.text
      case 'strong':
      case 'em':
      case 'del':
        return read(token.tokens)
      case 'paragraph':
      case 'heading':
      case 'blockquote':
        return `${lines([token])}\n`
      case 'codespan':
        return 'math' in token ? behind(token.text) : token.text
      case 'code':
        return code(token.text, token.lang?.split(/\s/)[0])
      case 'link':
      case 'image': {
        const label =
          token.type === 'link' && token.text ? read(token.tokens) : decodeHTMLStrict(token.text) || token.href
        if (token.href !== token.text) behind(token.href)
        return label
      }
      case 'list':
        return `${lines(token.items)}\n`
      case 'table':
        return `${lines([token.header, ...token.rows].flat())}\n`
      case 'br':
      case 'hr':
        return '\n'
      case 'checkbox':
      case 'space':
      case 'def':
        return ''
      default:
        return token.raw
    }
  }

  const { blocks, definitions } = new BlockSplitter().split(markdown, false)
  const text = blocks
    .map(({ source, language }) => (language === undefined ? read(parse(source, definitions)) : code(source, language)))
    .join('')
  return { text: text.trim(), sources: sources.join('\n') }
}
