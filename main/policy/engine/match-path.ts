import { resolve, sep } from 'node:path'
import picomatch from 'picomatch'
import { withHome } from '../../paths.ts'
import { CASE_BLIND, type Disk } from '../files/disk.ts'
import { type Place, repositoryRoot } from '../files/place.ts'

/** A path as rules compare it. An accent may be typed, or stored, apart from its letter. */
export const comparable = (path: string): string =>
  (CASE_BLIND ? path.replaceAll(sep, '/').toLowerCase() : path).normalize()

export const escapeGlob = (path: string): string => path.replace(/[\\*?[\]{}()!]/g, '\\$&')

/** On Windows a backslash separates folders, except before a character that a name can have and a glob must escape. */
export const asGlob = (path: string): string => (sep === '/' ? path : path.replace(/\\(?![[\]{}()!])/g, '/'))

/** The `path` of a rule: a fixed beginning, and a test for what lies below it. */
export interface PathPattern {
  readonly base: string
  /** It names one file, without a wildcard. */
  readonly literal: boolean
  /** What follows the base. Without it, the pattern is about the base and perhaps all that it holds. */
  readonly glob?: string
  /** `below` is the rest of a path after the base, and empty for the base itself. */
  matches(below: string): boolean
}

export function parsePathPattern(written: string, generous: boolean): PathPattern {
  const path = asGlob(written)
  const segments = (path.endsWith('/') ? `${path}**` : path).split('/')
  const wild = segments.findIndex((segment) => /[*?[{(]/.test(segment.replace(/\\./g, '')))
  const fixed = segments.slice(0, wild < 0 ? undefined : wild).join('/')
  const base = (fixed === '' && path.startsWith('/') ? '/' : fixed).replace(/\\([\\*?[\]{}()!])/g, '$1')
  // To deny a folder is to deny what it holds.
  if (wild < 0) return { base, literal: true, matches: (below) => generous || below === '' }
  const glob = segments.slice(wild).join('/').normalize()
  if (glob === '**') return { base, literal: false, matches: () => true }
  let matcher: ((path: string) => boolean) | undefined
  return {
    base,
    literal: false,
    glob,
    matches: (below) => {
      // Brackets and parentheses are also plain characters in the folder names of web frameworks.
      const globs = [glob, glob.replace(/(?<![\\@!+*?])\(([^|()]*)\)/g, '\\($1\\)')]
      matcher ??= picomatch(generous ? globs.flatMap((each) => [each, `${each}/**`]) : globs, {
        dot: true,
        nonegate: true,
        nocase: CASE_BLIND,
        windows: false,
        flags: CASE_BLIND ? 'is' : 's',
      })
      return below !== '' && matcher(below)
    },
  }
}

/** The folders that the paths of rules are relative to. */
export interface Anchors extends Pick<Place, 'cwd' | 'home'> {
  /** For deny and ask rules: the session's folder, the project that it stands for, and the roots of their repositories. */
  readonly all: readonly string[]
}

export const anchorsOf = ({ cwd, project, home }: Pick<Place, 'cwd' | 'project' | 'home'>, disk: Disk): Anchors => ({
  cwd,
  home,
  all: [...new Set([cwd, project].flatMap((folder) => [folder, repositoryRoot(folder, disk) ?? folder]))],
})

/**
 * The folders that a pattern starts from. A relative allow rule stays inside the session's folder even when its base
 * is a link. A deny or ask rule also holds where the link leads.
 */
export function basesOf({ base }: PathPattern, generous: boolean, { cwd, home, all }: Anchors, disk: Disk): string[] {
  const written = withHome(base, home)
  const bases = (generous ? all : [cwd]).map((folder) => resolve(folder, written))
  const followed = generous || /^[/~]|^[a-z]:/i.test(base) ? bases.map((each) => disk.resolve('', each)) : []
  return [...new Set([...bases, ...followed])]
}
