import { basename, join } from 'node:path'
import { Effect } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import { statOf } from '../paths.ts'
import { type SandboxRules, smallText, withoutNpmCredentials } from '../policy/index.ts'
import type { Variables } from '../processes/index.ts'
import { type Grant, isWithin } from '../processes/sandbox/index.ts'
import { lookalike, settle, type Tracked, trackedFiles } from './git.ts'
import { fileWith, onDisk } from './run-folder.ts'
import { isKeyFile } from './secrets.ts'
import type { Site } from './site.ts'
import { type Findings, isTestKeyPath } from './survey.ts'

export interface Hiding {
  /** Secret files and denied paths, each with the grant that hides it. */
  readonly grants: readonly Grant[]
  /** The secret files that stay readable for this process. */
  readonly shownSecrets: readonly string[]
}

/** Gives a function that decides what to hide, and what to show in its place. Stand-ins go in `shown`. */
export function hider(
  site: Site,
  env: Variables,
  shown: string,
): (findings: Findings, rules: SandboxRules, mayRead: (path: string) => boolean) => Effect.Effect<Hiding, WeftError> {
  const { repository, checkout, branch } = site
  const tracking = repository ? trackedFiles(repository, env) : () => Effect.succeed(new Map<string, Tracked>())
  const tried = new Set<string>()
  // The user's checkout has the same tracked files as the worktree.
  const inOwnTree = (path: string): string =>
    branch && isWithin(checkout, path) && !isWithin(site.folder, path)
      ? join(site.folder, path.slice(checkout.length))
      : path

  function standInFor(path: string, isDenied: boolean, tracked?: Tracked): string | undefined {
    if (tracked) return lookalike(shown, tracked)
    // Without its other lines, npm would fetch private packages' names from the public registry.
    const npmrc = !isDenied && basename(path) === '.npmrc' ? smallText(path) : undefined
    return npmrc === undefined ? undefined : fileWith(shown, withoutNpmCredentials(npmrc))
  }

  return Effect.fnUntraced(function* ({ secrets, denied }, { opened }, mayRead) {
    const files = [...secrets, ...denied].filter((path) => statOf(path)?.isFile())
    const asked = files.filter((path) => inOwnTree(path) === path || isKeyFile(path)).map(inOwnTree)
    let tracked = yield* tracking(asked)
    const isTestKey = (path: string): boolean =>
      isKeyFile(path) && tracked.has(inOwnTree(path)) && isTestKeyPath(repository?.root ?? '', inOwnTree(path))
    const undenied = secrets.filter((path) => !denied.some((folder) => isWithin(folder, path)) && !isTestKey(path))
    const isShown = (path: string): boolean => opened.includes(path) || mayRead(path)
    const hidden = [...denied, ...undenied.filter((path) => !isShown(path))]

    // An entry of the index that did not settle once will not the next time.
    const isUntried = (entry: unknown): boolean => tried.size < tried.add(JSON.stringify(entry)).size
    const untried = new Map([...tracked].filter((entry) => hidden.includes(entry[0]) && isUntried(entry)))
    if (repository && (yield* settle(repository, env, untried))) tracked = yield* tracking(asked)
    const grants = yield* onDisk(() =>
      hidden.map((path): Grant => {
        const standIn = standInFor(path, denied.includes(path), tracked.get(path))
        return { path, access: 'hidden', standIn }
      }),
    )
    return { grants, shownSecrets: undenied.filter(isShown) }
  })
}
