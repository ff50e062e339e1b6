import { homedir } from 'node:os'
import { relative, sep } from 'node:path'
import { Effect } from 'effect'
import type { Rule } from '../../common/rules.ts'
import { isWithin } from '../paths.ts'
import { runProcess } from '../processes/index.ts'
import { Disk } from './files/disk.ts'
import { type Place, repositoryRoot } from './files/place.ts'
import { type PathSet, pathSetsOf } from './path-rules.ts'

/** Looking through a long history takes seconds, and what it holds seldom changes without the index showing it. */
const HISTORY_FRESH_MS = 10 * 60_000

const absentFromHistory = new Map<string, number>()

/** Git's globs lack braces and groups, so a glob that has them stands for all that is in its base. */
function pathspecsOf({ base, glob }: PathSet, root: string): string[] {
  if (!isWithin(root, base)) return isWithin(base, root) ? ['.'] : []
  const folder = relative(root, base).replaceAll(sep, '/')
  if (glob === undefined || /[{(]/.test(glob) || /[*?[\\]/.test(folder)) return [`:(literal,icase)${folder || '.'}`]
  const pattern = `:(glob,icase)${folder && `${folder}/`}${glob}`
  return [pattern, `${pattern}/**`]
}

/** A git that fails counts as having found something. */
const finds = (root: string, args: readonly string[]): Effect.Effect<boolean> =>
  runProcess(
    {
      purpose: 'tool',
      command: 'git',
      args: ['-c', 'core.fsmonitor=false', ...args],
      cwd: root,
      env: { PATH: process.env.PATH ?? '', HOME: homedir() },
    },
    { limit: 1 },
  ).pipe(
    Effect.map(({ status, stdout }) => status !== 0 || stdout.length > 0),
    Effect.orElseSucceed(() => true),
  )

/** Whether the session's repository tracks a file that a rule covers, or ever has. */
export const isInGit = Effect.fnUntraced(function* (rule: Rule, place: Place) {
  const disk = new Disk()
  const root = repositoryRoot(place.cwd, disk)
  const pathspecs = root ? pathSetsOf(rule, place, disk).flatMap((set) => pathspecsOf(set, root)) : []
  // The rule is about another repository, which Weft does not run git in.
  if (!root || pathspecs.length === 0) return true
  if (yield* finds(root, ['ls-files', '--', ...pathspecs])) return true
  const key = [root, ...pathspecs].join('\0')
  if ((absentFromHistory.get(key) ?? 0) > Date.now()) return false
  const found = yield* finds(root, ['rev-list', '--all', '--full-history', '--max-count=1', '--', ...pathspecs])
  if (!found) absentFromHistory.set(key, Date.now() + HISTORY_FRESH_MS)
  return found
})
