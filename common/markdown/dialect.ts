import type { MarkedExtension, TokenizerExtension, TokenizerObject, Tokens } from 'marked'

// GitHub's Markdown as models write it. Additions are tokens of marked's own types, so any renderer can show them.

/** The address to link to, or nothing when agent text may not link there. */
export const safeHref = (href: string): string | undefined =>
  /^(https?:\/\/|mailto:)\S/i.test(href) ? href : undefined

/** TeX within a line. A formula on lines of its own is a code block in the language `math`, as on GitHub. */
export type Formula = Tokens.Codespan & { readonly math: 'inline' | 'display' }

/** Whether code in this language is shown as a formula or a diagram, instead of as text. */
export const isDrawn = (language: string | undefined): language is 'math' | 'mermaid' =>
  language === 'math' || language === 'mermaid'

/** A footnote's number, where it is cited and where its text begins. */
export type FootnoteMark = Tokens.Escape & { readonly footnote: string }

const FORMULA_BLOCK = /^ {0,3}(?:\$\$((?:(?!\$\$)[^])+)\$\$|\\\[((?:(?!\\\])[^])+)\\\]) *(?:\n+|$)/
/** `\[1\]` and `\[see above\]` are escaped brackets. A formula has spaces inside its brackets, or an operator. */
const isFormula = (bracketed: string): boolean => /^\s|[\\^_=+<>]/.test(bracketed)

const formulaBlock: TokenizerExtension = {
  name: 'formulaBlock',
  level: 'block',
  start: (source) => /\n {0,3}(\$\$|\\\[) *\n/.exec(source)?.index,
  tokenizer(source) {
    const [raw, dollars, brackets] = FORMULA_BLOCK.exec(source) ?? []
    if (!raw || (brackets !== undefined && !isFormula(brackets))) return undefined
    return { type: 'code', raw, lang: 'math', text: (dollars ?? brackets)?.trim() }
  },
}

/** As in Pandoc, a single `$` hugs its formula and no digit follows the closing one, which keeps prices as text. */
const DOLLARS = /^\$(?![\s$({])([^$\n`]{1,400})(?<![\s\\/:;,("'=-])\$(?![\w${(])/
const DELIMITED = /^(?:\\\(([^\n]{1,2000}?)\\\)|\\\[([^\n]{1,2000}?)\\\]|\$\$([^$`]{1,2000})\$\$)/

const formula: TokenizerExtension = {
  name: 'formula',
  level: 'inline',
  start: (source) => source.indexOf('$'),
  tokenizer(source, before) {
    if (source[0] !== '$' && source[0] !== '\\') return undefined
    const [raw, inline, brackets, dollars] = DELIMITED.exec(source) ?? DOLLARS.exec(source) ?? []
    if (!raw || (brackets !== undefined && !isFormula(brackets))) return undefined
    // The dollar of "US$5" or "5$".
    if (source[0] === '$' && /\w$/.test(before.at(-1)?.raw.slice(-1) ?? '')) return undefined
    const text = (inline ?? brackets ?? dollars)?.trim()
    return { type: 'codespan', raw, text, math: inline === undefined ? 'display' : 'inline' }
  },
}

export const FOOTNOTE = /^ {0,3}\[\^([^\]\s]{1,40})\]:[ \t]*(.*(?:\n {2,}\S.*)*)(?:\n+|$)/

const footnoteMark = (raw: string, footnote: string): FootnoteMark => ({
  type: 'escape',
  raw,
  text: `[${footnote}]`,
  footnote,
})

/** A footnote stays where it was written. One with no text only declares its label, for blocks that are parsed apart. */
const footnote: TokenizerExtension = {
  name: 'footnote',
  level: 'block',
  start: (source) => /\n\[\^[^\]\s]{1,40}\]:/.exec(source)?.index,
  tokenizer(source) {
    const [raw, label = '', text] = FOOTNOTE.exec(source) ?? []
    if (!raw) return undefined
    this.lexer.tokens.links[`^${label}`] = { href: '' }
    if (!text) return { type: 'space', raw }
    const paragraph = { type: 'paragraph', raw, text, tokens: this.lexer.inline(`[^${label}] ${text}`) }
    return { type: 'blockquote', raw, text, footnote: label, tokens: [paragraph] }
  },
}

const footnoteReference: TokenizerExtension = {
  name: 'footnoteReference',
  level: 'inline',
  tokenizer(source) {
    const [raw, label = ''] = (source[0] === '[' && /^\[\^([^\]\s]{1,40})\]/.exec(source)) || []
    // Without a footnote of that name it is more likely a regular expression.
    return raw && this.lexer.tokens.links[`^${label}`] ? footnoteMark(raw, label) : undefined
  },
}

/** A star between two numbers or names multiplies them, and `__init__` is a name. Neither is emphasis. */
const literalMarks: TokenizerExtension = {
  name: 'literalMarks',
  level: 'inline',
  tokenizer(source, before) {
    if (!'*_\\'.includes(source.charAt(0))) return undefined
    const lead = before
      .slice(-16)
      .map(({ raw }) => raw.slice(-80))
      .join('')
    const [raw] =
      (/[\w)]$/.test(lead) ? /^(?:\*(?=[\w(])|\*\*(?=\d))/.exec(source) : null) ??
      // In a Windows path a backslash escapes nothing.
      (/\b[A-Z]:(\\\S*)?$/.test(lead) ? /^\\_*/.exec(source) : null) ??
      /^__[a-z][a-z_]{0,30}?__(?![a-z_])/.exec(source) ??
      []
    return raw ? { type: 'text', raw, text: raw } : undefined
  },
}

const EAST_ASIAN = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hangul}\uff00-\uffef]/u

/** CommonMark wants a space beside bold text that starts or ends in punctuation, and these scripts write none. */
const unspacedBold: TokenizerExtension = {
  name: 'unspacedBold',
  level: 'inline',
  tokenizer(source, before) {
    const [raw, text = ''] = (source[0] === '*' && /^\*\*(?!\s)([^*\n]{1,400})(?<!\s)\*\*(?!\*)/.exec(source)) || []
    if (!raw || !EAST_ASIAN.test((before.at(-1)?.raw.slice(-1) ?? '') + source.charAt(raw.length))) return undefined
    return { type: 'strong', raw, text, tokens: this.lexer.inlineTokens(text) }
  },
}

/** Text that is written without spaces goes on right after an address. */
const ADDRESS_BEFORE_PUNCTUATION = /^https?:\/\/[^\s<\u3000-\u303f\uff00-\uffef]+(?=[\u3001-\u303f\uff00-\uffef])/

// To the parser, undefined is no match and false is its own rule.
const tokenizer: TokenizerObject = {
  html: () => undefined,
  // A table's cell has no other way to break a line. All other HTML stays text.
  tag(source) {
    const [raw] = /^<br ?\/?>/i.exec(source) ?? []
    return raw ? ({ type: 'br', raw } as unknown as Tokens.Tag) : undefined
  },
  // One tilde means "about" or "to", as in "2~3 times".
  del: (source) => (source.startsWith('~~') ? false : undefined),
  url(source) {
    const [raw] = (source[0] === 'h' && ADDRESS_BEFORE_PUNCTUATION.exec(source)) || []
    return raw ? { type: 'link', raw, href: raw, text: raw, tokens: [{ type: 'text', raw, text: raw }] } : false
  },
}

export const markdownOptions: MarkedExtension = {
  gfm: true,
  breaks: true,
  tokenizer,
  extensions: [formulaBlock, footnote, formula, footnoteReference, literalMarks, unspacedBold],
}
