import type { Arg } from '../engine/actions.ts'
import { findOptions, GIT_OPTIONS, hasOption, type Parsed, parseOptions, valueIndexes } from './options.ts'
import type { FileUse } from './programs.ts'
import { searchUse } from './search.ts'

/** These change none of the files that they are given. */
const READERS =
  /^(add|blame|check-ignore|cat-file|describe|diff|log|ls-files|ls-tree|rev-list|rev-parse|shortlog|show|status)$/
const VALUED = `output m message F file S G L O I n e grep author committer since until max-count skip exclude source
  line-prefix src-prefix dst-prefix word-diff-regex anchored rotate-to skip-to`.replace(/\s+/g, ' ')
const WITH_PATCH =
  'p u U c L W patch unified cc dd patch-with-stat patch-with-raw word-diff color-words function-context remerge-diff diff-merges binary check'.split(
    ' ',
  )
const WITHOUT_PATCH =
  's no-patch quiet stat numstat shortstat dirstat name-only name-status raw summary compact-summary'.split(' ')

/** Whether a subcommand shows or copies what tracked files hold or have held. */
function showsContents(name: string, first: Arg | undefined, parsed: Parsed): boolean {
  const patch = hasOption(parsed, ...WITH_PATCH)
  if (/^(log|whatchanged|reflog|diff-(tree|index|files))$/.test(name)) return patch
  if (name === 'stash') return patch && (first === 'show' || first === 'list')
  if (name === 'status') return hasOption(parsed, 'v', 'verbose')
  if (name === 'diff' || name === 'show') return patch || !hasOption(parsed, ...WITHOUT_PATCH)
  if (name === 'cat-file') return !hasOption(parsed, 't', 's', 'e', 'batch-check')
  return /^(archive|bundle|fast-export|format-patch|range-diff)$/.test(name)
}

/** Whether it overwrites or removes tracked files, with any changes that they have. */
function discardsWork(name: string, first: Arg | undefined, parsed: Parsed, namesPaths: boolean): boolean {
  if (name === 'reset') return parsed.options.some((option) => option.name.length > 1 && 'hard'.startsWith(option.name))
  if (name === 'checkout' || name === 'switch') return namesPaths || hasOption(parsed, 'f', 'force', 'discard-changes')
  if (name === 'restore') return !hasOption(parsed, 'S', 'staged') || hasOption(parsed, 'W', 'worktree')
  if (name === 'stash') return !/^(list|show|apply|pop|drop|clear|branch|create|store)$/.test(first ?? '')
  return name === 'rm' && !hasOption(parsed, 'cached')
}

export function gitUse(argv: readonly Arg[]): FileUse {
  const [at = 0] = parseOptions(argv, 1, GIT_OPTIONS, true).operands
  const name = argv[at] ?? ''
  if (name === 'grep') {
    const use = searchUse('git', argv, at + 1)
    const operands = parseOptions(argv, at + 1, '').operands.filter((index) => !use.text?.includes(index))
    return { ...use, tracked: { operands, shows: true } }
  }
  // -m and -S mean something else to the subcommands that take no value for them.
  const valued = /^(commit|merge|stash|tag)$/.test(name)
    ? 'm message F file'
    : name === 'clean'
      ? 'e exclude'
      : name === 'log' || name === 'diff' || name === 'show'
        ? VALUED.replace(' m ', ' ')
        : 'output source'
  const parsed = parseOptions(argv, at + 1, valued)
  const excludes = (index: number): boolean => /^:([!^]|\(exclude\))/.test(argv[index] ?? '')
  const text = [
    ...valueIndexes(parsed, 'm', 'message'),
    ...(name === 'log' ? valueIndexes(parsed, 'S', 'G', 'grep') : []),
    ...parsed.operands.filter(excludes),
  ]
  const first = argv[parsed.operands[0] ?? -1]
  const dashes = argv.indexOf('--', at)
  const named = parsed.operands.filter((index) => index > dashes && !excludes(index))
  const operands = hasOption(parsed, 'full-diff') || /^(bundle|fast-export|range-diff)$/.test(name) ? [] : named

  const cleans =
    name === 'clean'
      ? !hasOption(parsed, 'n', 'dry-run')
      : name === 'stash' && hasOption(parsed, 'u', 'a', 'include-untracked', 'all')
  if (cleans) return { text, deep: true, implicit: name === 'stash' || named.length === 0 ? ['.'] : [] }
  const noIndex = argv.includes('--no-index')
  const shows = !noIndex && showsContents(name, first, parsed)
  const namesPaths = dashes > 0 || named.some((index) => argv[index] === '.')
  const tracked = shows || discardsWork(name, first, parsed, namesPaths) ? { operands, shows } : undefined
  if (!READERS.test(name)) return { text, tracked }
  const writes = findOptions(parseOptions(argv, at + 1, 'output'), 'output').map(({ value }) => value ?? null)
  return { readsOnly: true, text, writes, deep: noIndex, tracked }
}
