import { parse } from '../../common/markdown/parse.ts'

const sample = '## a\n\nb **c** *d* `e` [f](g)\n\n- h\n- i\n\n1. j\n\n| k | l |\n|---|--:|\n| m | n |\n'

/** Compiles the parser and loads the code font while the window is new and idle, so that the first session opens sooner. */
export function warmUp(): void {
  // A regular expression is compiled to machine code on its second use.
  parse(sample)
  parse(sample)
  const font = `1em ${getComputedStyle(document.documentElement).getPropertyValue('--font-mono')}`
  // The server may have gone meanwhile, and code is then shown in the system's font.
  document.fonts.load(font).catch(() => {})
}
