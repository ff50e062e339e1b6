import type { MarkedToken, Token, Tokens } from 'marked'
import { type CSSProperties, Fragment, type ReactNode } from 'react'
import { type FootnoteMark, type Formula as FormulaToken, safeHref } from '../../common/markdown/dialect.ts'
import { FileLink, fileOfCode, fileOfLink, withFileLinks } from '../code/index.ts'
import { Fenced } from './Fenced.tsx'
import { Formula } from './figures/Formula.tsx'
import styles from './Markdown.module.css'

/** The parser leaves named entities to the browser. Only the entity itself is ever read as HTML. */
const decode = (text: string): string =>
  text.includes('&')
    ? text.replaceAll(
        /&[a-z][a-z\d]{1,30};/gi,
        (entity) => new DOMParser().parseFromString(entity, 'text/html').body.textContent,
      )
    : text

function drawLink(link: Tokens.Link | Tokens.Image, key: number): ReactNode {
  const { href: written, title } = link
  const label = link.type === 'link' && link.text ? drawTokens(link.tokens, true) : decode(link.text) || written
  const href = safeHref(written.replaceAll('&amp;', '&'))
  const file = !href && fileOfLink(written)
  if (file)
    return (
      <FileLink key={key} file={file}>
        {label}
      </FileLink>
    )
  if (!href)
    return (
      <span key={key} data-tooltip={written || undefined}>
        {label}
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
      {label}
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
      <table dir="auto">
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
  const first = start === '' ? 1 : start
  const digits = { '--digits': String(first + items.length - 1).length } as CSSProperties
  return ordered ? (
    <ol key={key} dir="auto" start={first} style={digits}>
      {children}
    </ol>
  ) : (
    <ul key={key} dir="auto">
      {children}
    </ul>
  )
}

function drawCodeSpan(token: Tokens.Codespan | FormulaToken, key: number, inLink: boolean): ReactNode {
  if ('math' in token) return <Formula key={key} tex={token.text} display={token.math === 'display'} />
  const file = !inLink && fileOfCode(token.text)
  return (
    <code key={key} dir="ltr" className={styles.inlineCode}>
      {file ? <FileLink file={file}>{token.text}</FileLink> : token.text}
    </code>
  )
}

function drawToken(token: MarkedToken | FootnoteMark, key: number, inLink: boolean): ReactNode {
  switch (token.type) {
    case 'text':
      if (token.tokens) return drawTokens(token.tokens, inLink)
      return inLink ? decode(token.text) : <Fragment key={key}>{withFileLinks(decode(token.text))}</Fragment>
    case 'escape':
      return 'footnote' in token ? <sup key={key}>{token.text}</sup> : token.text
    case 'paragraph':
      return (
        <p key={key} dir="auto">
          {drawTokens(token.tokens)}
        </p>
      )
    case 'strong':
    case 'em':
    case 'del': {
      const Wrapper = token.type
      return <Wrapper key={key}>{drawTokens(token.tokens, inLink)}</Wrapper>
    }
    case 'blockquote':
      if ('footnote' in token)
        return (
          <div key={key} className={styles.footnote}>
            {drawTokens(token.tokens)}
          </div>
        )
      return <blockquote key={key}>{drawTokens(token.tokens)}</blockquote>
    case 'heading':
      // Level 2 is a turn, whatever size an answer gives its own headings.
      return (
        token.text && (
          <h3 key={key} dir="auto" data-depth={token.depth}>
            {drawTokens(token.tokens)}
          </h3>
        )
      )
    case 'codespan':
      return drawCodeSpan(token, key, inLink)
    case 'code':
      return <Fenced key={key} code={token.text} language={token.lang?.split(/\s/)[0]} />
    // Loading an image would tell its host that, and what, the user is reading.
    case 'image':
    case 'link':
      return drawLink(token, key)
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

export const drawTokens = (tokens: readonly Token[], inLink = false): ReactNode[] =>
  (tokens as MarkedToken[]).map((token, key) => drawToken(token, key, inLink))
