import type { MarkedExtension } from 'marked'

/** The address to link to, or nothing when agent text may not link there. */
export const safeHref = (href: string): string | undefined =>
  /^(https?:\/\/|mailto:)\S/i.test(href) ? href : undefined

/** GitHub's Markdown, in which raw HTML is only text. */
export const markdownOptions: MarkedExtension = {
  gfm: true,
  breaks: true,
  tokenizer: { html: () => undefined, tag: () => undefined },
}
