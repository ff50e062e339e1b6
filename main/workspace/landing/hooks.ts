import { accessSync, constants } from 'node:fs'
import { readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { Variables } from '../../processes/index.ts'
import { Sandbox } from '../../sandbox/index.ts'
import { onDisk, scratchFolder } from '../disk.ts'
import { gitPath } from '../git/repository.ts'
import { ask, type Checkout, gitAsUser } from '../git/run.ts'
import { authorSession, type TaskFiles } from '../tasks/files.ts'

// A hook may run what the agent wrote, so it is confined. Git itself is not, since it needs the user's keys. So Weft runs
// the hooks itself, and git without them.

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK)
    return true
  } catch {
    return false
  }
}

/** Through an alias, git gives a hook its usual folder, variables and shell, on every system. */
const THROUGH_GIT = ['-c', 'alias.run-hook=!exec ', 'run-hook']

/** The hooks of a task's work tree. They can write in `scratch`, which lasts as long as the scope. */
export const hooksOf = Effect.fnUntraced(function* ({ task, site }: TaskFiles) {
  const folder = yield* gitPath(site, 'hooks')
  const scratch = yield* scratchFolder
  const has = (name: string): boolean => isExecutable(join(folder, name))
  const run = Effect.fnUntraced(function* (
    name: string,
    args: string[] = [],
    options: { env?: Variables; input?: string } = {},
  ) {
    if (!has(name)) return
    const { boundary: own, blank } = yield* (yield* Sandbox).forErrand('hook', yield* authorSession(task))
    const boundary = own && { ...own, grants: [...own.grants, { path: scratch, access: 'write' as const }] }
    const env = { GIT_EDITOR: ':', ...options.env }
    yield* Effect.mapError(
      gitAsUser(site, [...THROUGH_GIT, join(folder, name), ...args], { ...options, env, boundary }),
      ({ message }) =>
        new WeftError({ message: `The ${name} hook refused: ${blank(message.replace(/^git \S+ failed: /, ''))}` }),
    )
  }, Effect.scoped)

  /** Runs the hooks that come before a commit of `indexFile`. Gives the message as they leave it. */
  const beforeCommit = Effect.fnUntraced(function* (message: string, indexFile: string) {
    const env = { GIT_INDEX_FILE: indexFile }
    yield* run('pre-commit', [], { env })
    if (!has('prepare-commit-msg') && !has('commit-msg')) return message
    // A hook can write in this folder, so no link there is followed.
    const file = join(scratch, 'COMMIT_EDITMSG')
    yield* onDisk(() => rm(file, { force: true }).then(() => writeFile(file, `${message.trim()}\n`, { flag: 'wx' })))
    yield* run('prepare-commit-msg', [file, 'message'], { env })
    yield* run('commit-msg', [file], { env })
    return yield* onDisk(() => readFile(file, { encoding: 'utf8', flag: constants.O_RDONLY | constants.O_NOFOLLOW }))
  })

  const aroundCommit = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'].some(has)
  return { scratch, has, run, beforeCommit, aroundCommit }
})

/** Makes a commit under the user's name, signed if they sign. It moves no branch. */
export const createCommit = Effect.fnUntraced(function* (
  repository: Checkout,
  { tree, parents, message }: { tree: string; parents: readonly (string | undefined)[]; message: string },
) {
  const signs = (yield* ask(repository, 'config', '--type=bool', 'commit.gpgSign')) === 'true'
  const args = [
    'commit-tree',
    ...(signs ? ['-S'] : []),
    ...parents.flatMap((parent) => (parent ? ['-p', parent] : [])),
    tree,
  ]
  return (yield* gitAsUser(repository, args, { input: `${message.trim()}\n` })).text.trim()
})
