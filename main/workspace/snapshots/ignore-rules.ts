import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { onDisk } from '../disk.ts'
import { type Checkout, fieldsOf, git } from '../git/run.ts'
import type { UserGit } from './user-git.ts'

/** What decides which files are ignored, apart from the `.gitignore` files that git finds by itself. */
export interface IgnoreRules {
  readonly files: readonly string[]
  readonly stamp: string
  /** Files that the user's git tracks although a pattern ignores them. */
  readonly forced: readonly string[]
  readonly submodules: readonly string[]
}

export const TRACKED_BUT_IGNORED = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']

const stampOf = (files: readonly string[]): string =>
  files
    .map((file) => statSync(file, { throwIfNoEntry: false }))
    .map((stats) => `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`)
    .join()

export const areCurrent = ({ files, stamp }: IgnoreRules): boolean => stampOf(files) === stamp

const submodulesOf = Effect.fnUntraced(function* (checkout: Checkout) {
  if (!existsSync(join(checkout.root, '.gitmodules'))) return []
  const args = ['config', '-z', '--file', '.gitmodules', '--get-regexp', '\\.path$']
  const entries = fieldsOf(yield* git(checkout, args, { accept: () => true }))
  return entries.map((entry) => entry.slice(entry.indexOf('\n') + 1))
})

/** Reads the rules, and joins the user's patterns from outside the work tree into the file `excludes`. */
export const readIgnoreRules = Effect.fnUntraced(function* (checkout: Checkout, user: UserGit, excludes: string) {
  const submodules = yield* submodulesOf(checkout)
  const files = [...user.excludes, user.index, user.config]
  const stamp = yield* onDisk(() => stampOf(files))
  yield* onDisk(() => {
    const patterns = user.excludes.filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
    writeFileSync(excludes, patterns.map((file) => readFileSync(file, 'utf8').replace(/^\uFEFF/, '')).join('\n'))
  })
  const forced = yield* git(checkout, [...TRACKED_BUT_IGNORED, ...(submodules.length ? ['--recurse-submodules'] : [])])
  const rules: IgnoreRules = { files, stamp, forced: fieldsOf(forced), submodules }
  return rules
})
