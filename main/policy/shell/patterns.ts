import picomatch from 'picomatch'
import type { Disk } from '../files/disk.ts'

// A pattern is a word with its quotes taken off, in which a backslash marks each character that was quoted.

const MAX_WORDS = 2000
const MAX_PATTERN = 2000
const MAX_ENTRIES = 20_000
/** Matching time grows as a power of this. */
const MAX_STARS = 5

export const protect = (text: string): string => text.replace(/[\\*?[\]{},~.!^-]/g, '\\$&')

export const unprotect = (pattern: string): string => pattern.replace(/\\(.)/gs, '$1')

const bare = (pattern: string): string => pattern.replace(/\\./gs, '__')

export const isGlob = (pattern: string): boolean => /[*?]|^[^[]*\[.+\]/s.test(bare(pattern))

/** The words of `{1..3}` or `{a..e}`. Null when there are too many. */
function sequence(body: string): string[] | null | undefined {
  const [, first, last, by] = /^([-+]?\d+|[a-z])\.\.([-+]?\d+|[a-z])(?:\.\.[-+]?(\d+))?$/i.exec(body) ?? []
  if (first === undefined || last === undefined || /\d/.test(first) !== /\d/.test(last)) return undefined
  const numeric = /\d/.test(first)
  const [from = 0, to = 0] = [first, last].map((end) => (numeric ? Number(end) : end.charCodeAt(0)))
  const step = (Number(by) || 1) * (to < from ? -1 : 1)
  const length = Math.floor((to - from) / step) + 1
  // Between Z and a lie a backslash and a backquote, which the shell goes on to obey.
  if (!(length <= MAX_WORDS) || (!numeric && from < 97 !== to < 97)) return null
  const width = /^-?0\d/.test(first) || /^-?0\d/.test(last) ? Math.max(first.length, last.length) : 0
  return Array.from({ length }, (_, index) => from + index * step).map((value) =>
    numeric ? String(value).padStart(width, '0') : String.fromCharCode(value),
  )
}

/** The first braces that expand, as the words that they make. */
function expandFirst(pattern: string): string[] | null | undefined {
  const marks = bare(pattern)
  for (let open = marks.indexOf('{'); open >= 0; open = marks.indexOf('{', open + 1)) {
    const cuts = [open]
    for (let at = open + 1, depth = 0; at < marks.length; at++) {
      if (marks[at] === '{') depth++
      else if (marks[at] === ',' && depth === 0) cuts.push(at)
      else if (marks[at] === '}' && depth-- === 0) {
        const choices =
          cuts.length > 1
            ? cuts.map((cut, index) => pattern.slice(cut + 1, cuts[index + 1] ?? at))
            : sequence(pattern.slice(open + 1, at))
        if (choices !== undefined)
          return choices && choices.map((choice) => pattern.slice(0, open) + choice + pattern.slice(at + 1))
        // Shells differ on braces that hold no list, when a list could still follow.
        if (/,|\.\./.test(marks.slice(open, marks.lastIndexOf('}')))) return null
        break
      }
    }
  }
  return undefined
}

/** Null when the result is too large, or not certain. */
export function expandBraces(pattern: string): string[] | null {
  const braces = bare(pattern).split('{').length - 1
  if (braces === 0) return [pattern]
  if (braces > 20 || pattern.length > MAX_PATTERN) return null
  const done: string[] = []
  const waiting = [pattern]
  for (let next = waiting.pop(); next !== undefined; next = waiting.pop()) {
    const words = expandFirst(next)
    if (words === null || done.length + waiting.length > MAX_WORDS) return null
    if (words) waiting.push(...words.reverse())
    else if (next !== '') done.push(next)
  }
  return done
}

/** With `dot`, a wildcard also matches the dot that starts a name. None when the glob is too costly. */
export function nameMatcher(segment: string, dot = false): ((name: string) => boolean) | undefined {
  const marks = bare(segment)
  if (marks.split(/\*+/).length - 1 > MAX_STARS) return undefined
  // What a bracket holds depends on the locale, so it stands for any character. That can only find more files.
  const open = marks.indexOf('[')
  const close = marks.lastIndexOf(']')
  const several = /\].*\[/s.test(marks.replace(/\[:\w+:\]/g, '')) || !/^\[[^\]]+\]$/.test(marks.slice(open, close + 1))
  const plain = /^\[[!^]?[a-z\d._]+\]$/i.test(marks.slice(open, close + 1)) && !segment.includes('\\')
  const widened =
    open < 0 || close < open || plain
      ? segment
      : segment.slice(0, open) + (several ? '*' : '?') + segment.slice(close + 1)
  const glob = widened.replace(/\\(.)|[(){}|+@"$]/gs, (mark, quoted?: string) =>
    quoted !== undefined && /[\p{L}\p{N}.]/u.test(quoted) ? quoted : `\\${quoted ?? mark}`,
  )
  const options = { nobrace: true, noext: true, nonegate: true, noglobstar: true, posix: true, windows: false }
  return picomatch(glob, { ...options, dot, literalBrackets: false })
}

/** The files that a glob names, or the glob itself when it names none. Null when there are too many. */
export function expandGlob(pattern: string, folder: string, disk: Disk): string[] | null {
  if (pattern.length > MAX_PATTERN) return null
  const list = (prefix: string): string[] => (disk.listed > MAX_ENTRIES ? [] : disk.list(disk.resolve(folder, prefix)))
  // zsh descends for **, and bash does when asked to.
  const below = (prefix: string): string[] => [
    prefix,
    ...list(prefix)
      .filter((name) => !name.startsWith('.') && disk.entry(`${disk.resolve(folder, prefix)}/${name}`) === 'folder')
      .flatMap((name) => below(`${prefix}${name}/`)),
  ]

  const segments = pattern.split(/\\?\//)
  let paths = ['']
  for (const [index, segment] of segments.entries()) {
    const slash = index < segments.length - 1 ? '/' : ''
    if (!isGlob(segment)) paths = paths.map((prefix) => prefix + unprotect(segment) + slash)
    else {
      const matches = nameMatcher(segment)
      if (!matches) return null
      const parent = slash && /^\\?\.\*+$|^\\?\.[?[]/.test(segment) ? ['..'] : []
      const found = paths.flatMap((prefix) =>
        [...parent, ...list(prefix).filter((name) => matches(name))].map((name) => prefix + name + slash),
      )
      paths = segment === '**' && slash ? [...new Set([...found, ...paths.flatMap(below)])] : found
    }
    if (disk.listed > MAX_ENTRIES || paths.length > MAX_WORDS) return null
  }
  const exists = (path: string): boolean => {
    const cut = path.lastIndexOf('/') + 1
    return disk.entry(`${disk.resolve(folder, path.slice(0, cut))}/${path.slice(cut)}`) !== 'missing'
  }
  const existing = paths.filter(exists)
  return existing.length > 0 ? existing.sort() : [unprotect(pattern)]
}
