import { homedir } from 'node:os'
import { join, normalize, sep } from 'node:path'
import type { Rule } from '../../common/rules.ts'
import { secretGlobs } from '../../common/secret-files.ts'
import { counterpart, withHome } from '../paths.ts'
import { readsFiles } from './engine/actions.ts'
import { asGlob, escapeGlob } from './engine/match-path.ts'
import { appliesTo } from './engine/rule-set.ts'
import { Disk } from './files/disk.ts'
import type { Place } from './files/place.ts'
import { pathSetsOf } from './path-rules.ts'

/** What to pass down to an agent. */
export interface Restrictions {
  /** The deny and ask rules for this agent and folder, and the protected secrets as ask rules. */
  readonly rules: readonly Rule[]
  /** What the bundled search tools skip: globs, relative to the session's folder unless absolute. */
  readonly hiddenPaths: readonly string[]
  /** The same rules as absolute globs, wherever they hold: in the original project, and from the repository's root. */
  readonly hiddenAnywhere: readonly string[]
}

const hidesFromSearch = ({ path, command, kind, tool }: Rule): boolean =>
  path !== undefined && !command && (!kind || readsFiles(kind)) && (!tool || tool === 'grep' || tool === 'glob')

export function restrictionsOf(all: readonly Rule[], agent: string, place: Place): Restrictions {
  const disk = new Disk()
  const own = all.filter((rule) => rule.effect !== 'allow' && appliesTo(rule, { ...place, agent }, disk))
  // A rule about a path in the project holds for the same path in its worktree.
  const { worktree, home } = place
  const inWorktree = own.flatMap((rule) => {
    const path = worktree && counterpart(normalize(withHome(rule.path ?? '', home)), worktree.original, worktree.root)
    return path ? { ...rule, path } : []
  })
  const secrets = [...secretGlobs, join(place.dataFolder, 'secrets.json')].map((path): Rule => ({
    effect: 'ask',
    path,
  }))
  const rules = [...own, ...inWorktree, ...secrets].map((rule) =>
    rule.path === undefined ? rule : { ...rule, path: asGlob(rule.path) },
  )

  const hiddenPaths = rules.filter(hidesFromSearch).flatMap(({ path = '' }) => {
    const glob = asGlob(withHome(path, homedir())).replace(/^\.\//, '').replace(/\/$/, '')
    return glob.endsWith('**') || secretGlobs.includes(path) ? [glob] : [glob, `${glob}/**`]
  })
  const hiddenAnywhere = own
    .filter(hidesFromSearch)
    .flatMap((rule) => pathSetsOf(rule, place, disk))
    .map(({ base, glob }) => [escapeGlob(base.replaceAll(sep, '/')), glob].filter(Boolean).join('/'))
    .flatMap((glob) => [glob, `${glob}/**`])
  return { rules, hiddenPaths, hiddenAnywhere }
}
