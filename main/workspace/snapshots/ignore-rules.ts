import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { onDisk } from '../disk.ts'
import { type Checkout, fieldsOf, git } from '../git/run.ts'
import type { UserGit } from './user-git.ts'

/** What decides which files are ignored, apart from the `.gitignore` files that git finds by itself. */
export interface IgnoreRules {
  /** The user's configuration and patterns, and the user's index. */
  readonly patterns: Stamp
  readonly index: Stamp
  /** Files that the user's git tracks although a pattern ignores them. */
  readonly forced: readonly string[]
  readonly submodules: readonly string[]
}

/** Some files, and what tells whether they have changed. */
interface Stamp {
  readonly files: readonly string[]
  readonly state: string
}

/** Git looks at every tracked file to answer this, so it costs as much as `git status`. */
export const TRACKED_BUT_IGNORED = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']

const stampOf = (files: readonly string[]): Stamp => ({
  files,
  state: files
    .map((file) => statSync(file, { throwIfNoEntry: false }))
    .map((stats) => `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`)
    .join(),
})

export const isCurrent = ({ files, state }: Stamp): boolean => stampOf(files).state === state

const submodulesOf = Effect.fnUntraced(function* (checkout: Checkout) {
  if (!existsSync(join(checkout.root, '.gitmodules'))) return []
  const args = ['config', '-z', '--file', '.gitmodules', '--get-regexp', '\\.path$']
  const entries = fieldsOf(yield* git(checkout, args, { accept: () => true }))
  return entries.map((entry) => entry.slice(entry.indexOf('\n') + 1))
})

const readForced = Effect.fnUntraced(function* (checkout: Checkout, files: Stamp['files'], recurse: boolean) {
  const index = yield* onDisk(() => stampOf(files))
  const listing = yield* git(checkout, [...TRACKED_BUT_IGNORED, ...(recurse ? ['--recurse-submodules'] : [])])
  return { index, forced: fieldsOf(listing) }
})

/** Reads the rules, and joins the user's patterns from outside the work tree into the file `excludes`. */
export const readIgnoreRules = Effect.fnUntraced(function* (checkout: Checkout, user: UserGit, excludes: string) {
  const submodules = yield* submodulesOf(checkout)
  const patterns = yield* onDisk(() => stampOf([...user.excludes, user.config]))
  yield* onDisk(() => {
    const files = user.excludes.filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
    writeFileSync(excludes, files.map((file) => readFileSync(file, 'utf8').replace(/^\uFEFF/, '')).join('\n'))
  })
  const rules: IgnoreRules = {
    patterns,
    submodules,
    ...(yield* readForced(checkout, [user.index], submodules.length > 0)),
  }
  return rules
})

/** The same patterns, with the files that the user's git tracks by now. */
export const followIndex = Effect.fnUntraced(function* (checkout: Checkout, rules: IgnoreRules) {
  if (isCurrent(rules.index)) return rules
  return { ...rules, ...(yield* readForced(checkout, rules.index.files, rules.submodules.length > 0)) }
})
