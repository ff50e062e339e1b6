import { basename, dirname, sep } from 'node:path'
import type { Arg } from '../engine/actions.ts'
import { findOptions, hasOption, parseOptions, valueIndexes } from './options.ts'
import { expandBraces, nameMatcher } from './patterns.ts'
import type { FileUse } from './programs.ts'

const SHARED_OPTIONS = 'e regexp f file m max-count A after-context B before-context C context'
const OPTIONS = {
  grep: `${SHARED_OPTIONS} d directories D include exclude exclude-dir exclude-from`,
  rg: `${SHARED_OPTIONS} g glob iglob t type T type-not j M r d max-depth color sort ignore-file`,
  git: `${SHARED_OPTIONS} max-depth`,
}

const MAX_GLOBS = 40

function mayPick(globs: readonly string[], path: string): boolean {
  if (globs.length > MAX_GLOBS) return true
  const choices = globs.flatMap((glob) => expandBraces(glob.toLowerCase()) ?? ['*'])
  if (choices.length > MAX_GLOBS) return true
  return choices.some((choice) => {
    const [name = '', folder = ''] = choice.split('/').reverse()
    const elsewhere = /^\w[\w.-]*$/.test(folder) && !dirname(path).toLowerCase().split(sep).includes(folder)
    return !elsewhere && (nameMatcher(name || '*', true)?.(basename(path).toLowerCase()) ?? true)
  })
}

const surelySkips = (glob: string, path: string): boolean =>
  glob.endsWith('*') ? basename(path).startsWith(glob.slice(0, -1)) : basename(path) === glob

/** `grep`, `rg` or `git grep`, whose own arguments start at `from`. */
export function searchUse(program: keyof typeof OPTIONS, argv: readonly Arg[], from = 1): FileUse {
  const grep = program === 'grep'
  const parsed = parseOptions(argv, from, OPTIONS[program])
  const valuesOf = (...names: string[]): string[] => findOptions(parsed, ...names).map(({ value }) => value ?? '')
  const pattern = hasOption(parsed, 'e', 'regexp', 'f', 'file', 'files') ? [] : parsed.operands.slice(0, 1)
  const recursive = !grep || hasOption(parsed, 'r', 'R', 'recursive', 'dereference-recursive', 'd', 'directories')
  const deep = recursive && !hasOption(parsed, 'files')
  const chosen = valuesOf('include', 'g', 'glob', 'iglob').filter((glob) => grep || !glob.startsWith('!'))
  const skipped = valuesOf('exclude')
  const seesHidden = grep || hasOption(parsed, 'hidden', '.', 'u', 'untracked', 'no-index')
  // After a first --exclude, grep also searches what no --include names.
  const onlyChosen = chosen.length > 0 && findOptions(parsed, 'include', 'exclude')[0]?.name !== 'exclude'
  // A glob that rg is given also picks hidden files.
  const prints = (path: string): boolean =>
    mayPick(chosen, path) || (seesHidden && !onlyChosen && !skipped.some((glob) => surelySkips(glob, path)))
  const negated = findOptions(parsed, 'g', 'glob', 'iglob').filter(({ value }) => value?.startsWith('!'))
  return {
    readsOnly: true,
    deep,
    prints,
    implicit: deep && parsed.operands.length === pattern.length ? ['.'] : [],
    text: [
      ...pattern,
      ...valueIndexes(parsed, 'e', 'regexp', 'exclude', 'exclude-dir'),
      ...negated.map(({ at }) => at),
    ],
  }
}

export function findUse(argv: readonly Arg[]): FileUse {
  const roots = argv.slice(1).filter((word) => !/^-[HLP]$/.test(word ?? ''))
  const end = roots.findIndex((word) => /^[-(!]/.test(word ?? ''))
  const named = roots.slice(0, end < 0 ? undefined : end)
  const deletesAt = argv.indexOf('-delete')
  const byExtension =
    argv.some((word, at) => at < deletesAt && /^-i?name$/.test(word ?? '') && /^\*\.\w+$/.test(argv[at + 1] ?? '')) &&
    !argv.some((word) => /^(-o|-or|-not|!|,)$/.test(word ?? ''))
  const leftOut = (at: number): boolean =>
    /^-i?(name|path)$/.test(argv[at - 1] ?? '') && (/^(-not|!)$/.test(argv[at - 2] ?? '') || argv[at + 1] === '-prune')
  return {
    readsOnly: true,
    text: [...argv.keys()].filter(leftOut),
    clears: deletesAt > 0 && !byExtension,
    writes: argv.filter((_, index) => /^-f(print[f0]?|ls)$/.test(argv[index - 1] ?? '')),
    deletes: deletesAt > 0 ? (named.length > 0 ? named : ['.']) : [],
  }
}
