import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { branchesOf } from '../git/repository.ts'
import { ask, type Checkout } from '../git/run.ts'

/** The first few words of a text, in any script, fit for a branch. */
export function slugOf(text: string): string {
  const plain = text
    .slice(0, 200)
    .normalize('NFKD')
    .replace(/(?<=[a-z])\p{M}+/giu, '')
    .normalize('NFC')
    .toLowerCase()
  const words = plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  return Array.from(words.slice(0, 4).join('-')).slice(0, 32).join('').replace(/-$/, '')
}

/** The branches that are checked out somewhere, even those with no commit yet. */
export const branchesInUse = Effect.fnUntraced(function* (checkout: Checkout) {
  const worktrees = (yield* ask(checkout, 'worktree', 'list', '--porcelain')) ?? ''
  return [...(worktrees.match(/(?<=^branch refs\/heads\/).*$/gm) ?? [])]
})

/** `wanted`, or the first of `wanted-2`, `wanted-3`, … that is free. With `exact`, a name that is taken is an error. */
export const freeBranch = Effect.fnUntraced(function* (checkout: Checkout, wanted: string, exact = false) {
  if (
    wanted.startsWith('-') ||
    wanted === 'HEAD' ||
    (yield* ask(checkout, 'check-ref-format', `refs/heads/${wanted}`)) === undefined
  ) {
    return yield* new WeftError({ message: `“${wanted}” cannot name a branch. Use letters, digits, "-" and "/".` })
  }
  // Where the file system ignores case, so do branch names.
  const names = new Set(
    [...(yield* branchesOf(checkout)), ...(yield* branchesInUse(checkout))].map((name) => name.toLowerCase()),
  )
  const isTaken = (name: string): boolean => names.has(name.toLowerCase())
  if (exact && isTaken(wanted)) {
    return yield* new WeftError({
      message: `The branch ${wanted} exists already. Choose a new name, and it as the base.`,
    })
  }
  // Git cannot have both a branch "weft" and branches below "weft/".
  const stem = !exact && isTaken(wanted.split('/')[0] ?? '') ? wanted.replace('/', '-') : wanted
  let name = stem
  for (let number = 2; isTaken(name); number++) name = `${stem}-${number}`
  return name
})
