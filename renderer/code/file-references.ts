/** A file as an agent or a compiler names it. */
export interface FileReference {
  readonly path: string
  readonly line?: number
}

const place = String.raw`(?::(\d+)(?:[:-]\d+)?|#L(\d+)(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|\((\d+),\d+\)|", line (\d+))`
const endsInPlace = new RegExp(`${place}$`)
/** Without a folder or a line, only a common extension tells `auth.ts` from `user.name`. */
const commonFile =
  /\.([cm]?[jt]sx?|jsonc?|mdx?|py|rs|go|java|kt|swift|rb|php|[ch](pp)?|cs|s?css|html|ya?ml|toml|sql|sh|txt|csv|png|svg)$/
/** A first folder with a dot in it is taken for a host, as in example.com/a.html. */
const inText = new RegExp(
  String.raw`(?<![\w./\\:@~+-])((?:[A-Z]:[/\\]|~?/|(?:\.{1,2}[/\\])+|(?=\.?[\w@+-]{1,80}[/\\]|[\w.@+-]{1,130}[:(]\d))(?:[\w.@+[\]-]{1,80}[/\\]){0,30}[\w.@+-]{0,120}\.[A-Za-z]\w{0,9})(?![\w/\\])${place}?`,
  'gu',
)

function split(written: string): FileReference {
  const found = endsInPlace.exec(written)
  const line = found?.slice(1).find(Boolean)
  return { path: written.slice(0, found?.index), ...(line && { line: Number(line) }) }
}

export function decodeAddress(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}

/** The file that a link leads to: a path, or a `file:` address on this machine. */
export function fileOfLink(href: string): FileReference | undefined {
  const local = href.replace(/^file:\/\/(?:localhost)?(?=\/)(?:\/(?=[a-z]:))?/i, '')
  const { path, line } = split(local)
  if (/^($|[#?]|[/\\]{2}|[^/\\]{2,}:)/.test(path)) return undefined
  return { path: decodeAddress(path.replace(/[#?].*/, '')), ...(line && { line }) }
}

/** The file that a code span names, when it is nothing but a path. */
export function fileOfCode(code: string): FileReference | undefined {
  const file = split(code)
  const isPath = /^([A-Z]:)?[\p{L}\p{N}_.@+~/\\[\]-]+\.[A-Za-z]\w{0,9}$/u.test(file.path)
  return isPath && (commonFile.test(file.path) || /^\.?[^.]*[/\\]|^\.\.\//.test(file.path)) ? file : undefined
}

/** The paths in prose or output, each with where it is written. */
export function* filesIn(text: string): Generator<{ file: FileReference; start: number; end: number }> {
  if (!/[/\\]|[:(]\d/.test(text)) return
  for (const { 0: written, index } of text.matchAll(inText)) {
    const file = split(written)
    const certain = /[/\\]/.test(file.path) || (file.line !== undefined && commonFile.test(file.path))
    if (certain) yield { file, start: index, end: index + written.length }
  }
}
