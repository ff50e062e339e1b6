import type { Span } from '../../../common/approvals.ts'
import type { ToolKind } from '../../../common/transcript/index.ts'

// The audit log stores actions, so that a preview need not parse or look at the disk again. Only add to these types.

/** A word of a command. Null when its value is only known once the line runs. */
export type Arg = string | null

export interface FileRef {
  /** With `..` and symbolic links resolved. */
  readonly path: string
  /** The same file in the project, when this one is in a worktree. */
  readonly original?: string
  /** Other spellings, through links or in another worktree's project. They can deny the file, but never allow it. */
  readonly aliases?: readonly string[]
  readonly outside?: true
  /** Secrets are protected from reading and changing, and what grants power from changing. */
  readonly guard?: 'secret' | 'power'
  /** A folder that is used with all that it holds. */
  readonly deep?: true
  /** A folder whose tracked files git shows, from its history too, or overwrites. */
  readonly tracked?: 'shown' | 'overwritten'
}

export interface FileArgument extends FileRef {
  /** The index of the word that names it. */
  readonly word: number
  /** The program is known to make or change it. */
  readonly changed?: true
}

export interface RunAction {
  readonly type: 'run'
  /** Variable prefixes, the program, and its arguments. */
  readonly words: readonly Arg[]
  /** Set when the program is known to change none of its files. */
  readonly readsOnly?: true
  readonly files?: readonly FileArgument[]
  readonly hosts?: readonly string[]
  /** The wrapper that runs it: `sudo apt update` holds `apt update` at word 1. */
  readonly within?: { readonly words: readonly Arg[]; readonly at: number }
  /** Run by a launcher such as `npx`, or a guess. Rules can stop it, but it needs none to pass. */
  readonly implied?: true
}

interface FileAction extends FileRef {
  readonly type: 'file'
  readonly kind: ToolKind
}

export interface UnknownAction {
  readonly type: 'unknown'
  readonly kind: ToolKind
  /** A sentence that says what is not understood. */
  readonly why: string
  /** What is known of the command that it may run. */
  readonly words?: readonly Arg[]
  /** It may reach any file or host. */
  readonly reaches?: true
}

/** One thing that a request does. */
export type Action = {
  readonly span?: Span
  /** It needs no rule: a host that the project is set up for, or a tool of Weft's own that does not ask. */
  readonly expected?: true
  /** The shell may be in one of several folders, as after a `cd` that can fail, and this is what it does in one. */
  readonly folderUnsure?: true
} & (
  | RunAction
  | FileAction
  | UnknownAction
  | { readonly type: 'fetch'; readonly host: string }
  /** The request's command runs outside the sandbox. */
  | { readonly type: 'leave' }
  | { readonly type: 'tool'; readonly files?: readonly FileRef[] }
)

/** A request, reduced to what it does. */
export interface Reduced {
  readonly tool: string
  readonly kind: ToolKind
  readonly actions: readonly Action[]
}

export const leaves = ({ actions }: Reduced): boolean => actions.some(({ type }) => type === 'leave')

export const changesFiles = (kind: ToolKind): boolean => kind === 'edit' || kind === 'delete' || kind === 'move'

export const readsFiles = (kind: ToolKind): boolean => kind === 'read' || kind === 'search'

export const isAssignment = (word: Arg): boolean =>
  word !== null && word.includes('=') && /^[a-z_]\w*(\[.*\])?\+?=/is.test(word)

/** The index of the program, after any variable prefixes. */
export function programIndex(words: readonly Arg[]): number {
  const index = words.findIndex((word) => !isAssignment(word))
  return index < 0 ? words.length : index
}

/** `git` for `/usr/bin/git` and `Git.exe`. */
export const programName = (word: string): string =>
  /^[a-z]*$/.test(word) ? word : (word.split(/[/\\]/).at(-1) ?? '').toLowerCase().replace(/\.(exe|cmd|bat)$/, '')

/** A command that could be anything at all. */
export const anyCommand = (why: string): UnknownAction => ({
  type: 'unknown',
  kind: 'execute',
  why,
  words: [null],
  reaches: true,
})

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/i.test(host)

/** The host of a URL, with its port unless that is the usual one. None where programs disagree about how to read it. */
export function hostOf(url: string): string | undefined {
  if (/^[^/]*\/\/[^/?#]*[\\\s]/.test(url) || !URL.canParse(url)) return undefined
  const { hostname, port } = new URL(url)
  return hostname ? hostname.toLowerCase().replace(/\.$/, '') + (port && `:${port}`) : undefined
}
