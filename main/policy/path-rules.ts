import type { Rule } from '../../common/rules.ts'
import { counterpart, isWithin } from '../paths.ts'
import { changesFiles, isLoopback, readsFiles } from './engine/actions.ts'
import { anchorsOf, basesOf, parsePathPattern } from './engine/match-path.ts'
import { type Disk } from './files/disk.ts'
import type { Place } from './files/place.ts'

/** `base` with all that it holds, or else what `glob` matches below it. The base is absolute, and may not exist. */
export interface PathSet {
  readonly base: string
  readonly glob?: string
}

/** The part of a session's rules that the operating system can enforce. It is plain data, so two can be compared. */
export interface PathRules {
  /** Hidden from everything, a command that runs outside the sandbox included. */
  readonly denied: readonly PathSet[]
  /** Can be read but not changed, under any preset. */
  readonly readOnly: readonly PathSet[]
  /** Secret files that a rule names, and so are not hidden. `denied` goes first. */
  readonly opened: readonly string[]
  /** Outside the session's folder, and writable under `auto` because a rule allows changes there. */
  readonly writable: readonly PathSet[]
  /** The loopback ports that a rule opens. */
  readonly ports: readonly number[]
}

/** The sandbox cannot tell tools or commands apart, so it enforces only the rules that are about a path alone. */
const isAboutPath = ({ path, command, tool }: Rule): boolean => path !== undefined && !command && !tool

export const hidesPath = (rule: Rule): boolean =>
  rule.effect === 'deny' && isAboutPath(rule) && (!rule.kind || rule.kind === 'read')

export const freezesPath = (rule: Rule): boolean => rule.effect === 'deny' && isAboutPath(rule) && rule.kind === 'edit'

const allowsReading = (rule: Rule): boolean =>
  rule.effect === 'allow' && isAboutPath(rule) && (!rule.kind || readsFiles(rule.kind) || changesFiles(rule.kind))

const allowsChanges = (rule: Rule): boolean =>
  rule.effect === 'allow' && isAboutPath(rule) && (!rule.kind || changesFiles(rule.kind))

export function pathSetsOf({ effect, path = '' }: Rule, place: Place, disk: Disk): (PathSet & { literal: boolean })[] {
  const generous = effect !== 'allow'
  const pattern = parsePathPattern(path, generous)
  const { worktree } = place
  // A rule about a path in the project holds for the same path in its worktree.
  const inWorktree = (base: string): string | undefined =>
    worktree && !isWithin(worktree.root, base) ? counterpart(base, worktree.original, worktree.root) : undefined
  const bases = basesOf(pattern, generous, anchorsOf(place, disk), disk).flatMap((base) => [
    base,
    inWorktree(base) ?? base,
  ])
  return [...new Set(bases)].map((base) => ({ base, glob: pattern.glob, literal: pattern.literal }))
}

function loopbackPort({ effect, host = '', command, tool }: Rule): number[] {
  const port = /:(\d+)$/.exec(host)?.[1]
  return effect === 'allow' && port && isLoopback(host) && !command && !tool ? [Number(port)] : []
}

/** `rules` are those that apply to the session. */
export function pathRulesOf(rules: readonly Rule[], place: Place, disk: Disk): PathRules {
  const found = (wanted: (rule: Rule) => boolean): ReturnType<typeof pathSetsOf> =>
    rules.filter(wanted).flatMap((rule) => pathSetsOf(rule, place, disk))
  const sets = (wanted: (rule: Rule) => boolean): PathSet[] =>
    found(wanted).map(({ base, glob }) => (glob === undefined ? { base } : { base, glob }))
  return {
    denied: sets(hidesPath),
    readOnly: sets(freezesPath),
    opened: found(allowsReading).flatMap(({ base, literal }) => (literal ? [base] : [])),
    writable: sets(allowsChanges).filter(({ base }) => !isWithin(place.cwd, base)),
    ports: [...new Set(rules.flatMap(loopbackPort))],
  }
}
