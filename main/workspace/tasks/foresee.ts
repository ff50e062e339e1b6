import { Effect } from 'effect'
import { scratchFolder } from '../disk.ts'
import { gitPath } from '../git/repository.ts'
import { fieldsOf, git, linesOf } from '../git/run.ts'
import { MERGE_TREE, scratchCommit } from '../git/trees.ts'
import { Sites } from '../sites.ts'

/** Each branch of the repository that holds a folder, with its commit. */
export const branchesIn = Effect.fnUntraced(function* (folder: string) {
  const site = yield* (yield* Sites).inFolder(folder)
  const lines = linesOf(yield* git(site, ['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads']))
  return new Map(lines.map((line) => line.split(' ') as [string, string]))
})

/** Tells of each pair of trees, both made on the commit `tip`, whether they conflict. It leaves nothing in the repository. */
export const conflictingPairs = Effect.fnUntraced(function* (
  folder: string,
  tip: string,
  pairs: readonly (readonly [string, string])[],
) {
  const site = yield* (yield* Sites).inFolder(folder)
  const env = {
    GIT_OBJECT_DIRECTORY: yield* scratchFolder,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(yield* gitPath(site, 'objects')),
  }
  const commits = new Map<string, string>()
  for (const tree of new Set(pairs.flat())) commits.set(tree, yield* scratchCommit(site, tree, tip, env))
  const input = pairs.map((pair) => `${pair.map((tree) => commits.get(tree)).join(' ')}\n`).join('')
  // Each answer is a status, which is 1 for a clean merge, then a tree and the conflicting files, and then an empty field.
  const fields = fieldsOf(yield* git(site, [...MERGE_TREE, '--name-only', '--stdin'], { env, input }))
  return fields.filter((_, index) => !fields[index - 1]).map((status) => status === '0')
}, Effect.scoped)
