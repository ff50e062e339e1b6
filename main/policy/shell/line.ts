import type { Span } from '../../../common/approvals.ts'
import type { ToolKind } from '../../../common/transcript/index.ts'
import type { Action, Arg, RunAction } from '../engine/actions.ts'
import { isPerProcess, locate, MAX_PATH, type Scene } from '../files/locate.ts'
import type { Variables } from './words.ts'

const MAX_STEPS = 10_000
const MAX_DEPTH = 60

/** The line has more parts than it is worth looking at. */
export class TooComplex extends Error {}

/** Where the walk is in a line. */
export interface Context {
  /** Every folder that the shell may be in. */
  readonly folders: readonly string[]
  readonly variables: Variables
  readonly depth: number
  /** Set inside text whose positions are not those of the line, such as the script of `sh -c`. */
  readonly span?: Span
  readonly within?: RunAction['within']
  readonly implied?: true
}

/** The folders that the shell may be in after a command has succeeded, and after it has failed. */
export interface Flow {
  readonly ok: readonly string[]
  readonly failed: readonly string[]
}

export const union = (...lists: (readonly string[])[]): string[] => [...new Set(lists.flat())]

export const stay = ({ folders }: Context): Flow => ({ ok: folders, failed: folders })

export const either = (...flows: Flow[]): Flow => ({
  ok: union(...flows.map(({ ok }) => ok)),
  failed: union(...flows.map(({ failed }) => failed)),
})

export const spanOf = (node: { pos: number; end: number }, context: Context): Span =>
  context.span ?? [node.pos, node.end]

export const excerpt = (text: string): string => (text.length > 80 ? `${text.slice(0, 79)}…` : text)

/** What has been learnt about a line so far. */
export class Line {
  readonly scene: Scene
  readonly actions: Action[] = []
  /** A command has run that may have changed the disk. */
  disturbed = false
  /** A command has run that may have set any variable. */
  reassigned = false
  /** How many times the line changes folder. */
  moves = 0
  #steps = 0

  constructor(scene: Scene) {
    this.scene = scene
  }

  spend(steps: number, { depth, folders }: Context): void {
    this.#steps += steps
    if (this.#steps > MAX_STEPS || depth > MAX_DEPTH || folders.length > 16) throw new TooComplex()
  }

  variablesIn({ variables }: Context): Variables {
    return this.reassigned ? new Map() : variables
  }

  add(action: Action): void {
    this.actions.push(action)
  }

  /** Walks a part of the line once for each folder that the shell may be in. */
  inEachFolder<T>({ folders }: Context, walk: (folder: string) => T): T[] {
    const first = this.actions.length
    const results = folders.map(walk)
    if (folders.length > 1) for (const action of this.actions.splice(first)) this.add({ ...action, folderUnsure: true })
    return results
  }

  /** Something that may reach any file, but runs no command of its own. */
  unresolved(why: string, span: Span, kind: ToolKind = 'read'): void {
    this.add({ type: 'unknown', kind, why, reaches: true, span })
  }

  file(kind: ToolKind, path: Arg, folder: string, span: Span, clears?: boolean): void {
    if (path === '/dev/null') return
    this.disturbed ||= kind !== 'read'
    const file = path !== null && path.length <= MAX_PATH ? locate(folder, path, this.scene, clears) : undefined
    if (file && !isPerProcess(file.path))
      return this.add({ type: 'file', kind, ...file, ...(kind === 'delete' && { deep: true }), span })
    this.unresolved(
      `Which file is ${kind === 'read' ? 'read' : 'changed'} is only known when the line runs.`,
      span,
      kind,
    )
  }
}
