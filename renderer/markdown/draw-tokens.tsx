import type { MarkedToken, Token, Tokens } from 'marked'
import type { ReactNode } from 'react'
import { safeHref } from '../../common/markdown.ts'
import { CodeBlock } from '../code/index.ts'
import styles from './Markdown.module.css'

/** The parser leaves named entities to the browser. Only the entity itself is ever read as HTML. */
const decode = (text: string): string =>
  text.includes('&')
    ? text.replaceAll(
        /&[a-z][a-z\d]{1,30};/gi,
        (entity) => new DOMParser().parseFromString(entity, 'text/html').body.textContent,
      )
    : text

function drawLink({ href: written, raw, title }: Tokens.Link | Tokens.Image, key: number, label: ReactNode): ReactNode {
  const href = safeHref(written.replaceAll('&amp;', '&'))
  if (!href)
    return (
      <span key={key} data-tooltip={written || undefined}>
        {label || raw}
      </span>
    )
  return (
    <a
      key={key}
      href={href}
      target="_blank"
      rel="noopener noreferrer"
      data-tooltip={title ? `${title}: ${href}` : href}
    >
      {label || href}
    </a>
  )
}

function drawTable({ header, rows }: Tokens.Table, key: number): ReactNode {
  const drawRow = (cells: Tokens.TableCell[], row: number): ReactNode => (
    <tr key={row}>
      {cells.map(({ header: isHeader, align, tokens }, column) => {
        const Cell = isHeader && tokens.length > 0 ? 'th' : 'td'
        return (
          <Cell key={column} align={align ?? undefined}>
            {drawTokens(tokens)}
          </Cell>
        )
      })}
    </tr>
  )
  return (
    <div
      key={key}
      className={styles.table}
      tabIndex={header.length > 3 ? 0 : undefined}
      data-wide={header.length > 3 || undefined}
    >
      <table>
        <thead>{drawRow(header, 0)}</thead>
        <tbody>{rows.map(drawRow)}</tbody>
      </table>
    </div>
  )
}

function drawList({ ordered, start, items }: Tokens.List, key: number): ReactNode {
  const children = items.map(({ task, tokens }, at) => (
    <li key={at} className={task ? styles.task : undefined}>
      {drawTokens(tokens)}
    </li>
  ))
  return ordered ? (
    <ol key={key} start={start === '' ? 1 : start}>
      {children}
    </ol>
  ) : (
    <ul key={key}>{children}</ul>
  )
}

function drawToken(token: MarkedToken, key: number): ReactNode {
  switch (token.type) {
    case 'text':
      return token.tokens ? drawTokens(token.tokens) : decode(token.text)
    case 'escape':
      return token.text
    case 'paragraph':
      return <p key={key}>{drawTokens(token.tokens)}</p>
    case 'strong':
    case 'em':
    case 'del':
    case 'blockquote': {
      const Wrapper = token.type
      return <Wrapper key={key}>{drawTokens(token.tokens)}</Wrapper>
    }
    case 'heading':
      // Level 2 is a turn, whatever size an answer gives its own headings.
      return (
        token.text && (
          <h3 key={key} data-depth={token.depth}>
            {drawTokens(token.tokens)}
          </h3>
        )
      )
    case 'codespan':
      return (
        <code key={key} className={styles.inlineCode}>
          {token.text}
        </code>
      )
    case 'code':
      return <CodeBlock key={key} code={token.text} language={token.lang?.split(/\s/)[0]} />
    case 'link':
      return drawLink(token, key, drawTokens(token.tokens))
    case 'image':
      // Loading an image would tell its host that, and what, the user is reading.
      return drawLink(token, key, decode(token.text))
    case 'list':
      return drawList(token, key)
    case 'checkbox':
      return <input key={key} type="checkbox" checked={token.checked} disabled aria-label="Done" />
    case 'table':
      return drawTable(token, key)
    case 'hr':
      return <hr key={key} />
    case 'br':
      return <br key={key} />
    case 'space':
    case 'def':
      return null
    default:
      return token.raw
  }
}

export const drawTokens = (tokens: readonly Token[]): ReactNode[] => (tokens as MarkedToken[]).map(drawToken)
