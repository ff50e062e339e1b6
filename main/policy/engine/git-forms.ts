import { GIT_OPTIONS, parseOptions } from '../shell/options.ts'
import type { Arg } from './actions.ts'

/** By subcommand, the short options and their long names, as `git SUBCOMMAND -h` lists them. With `=` it takes a value. */
const SHORT_OPTIONS: Readonly<Record<string, string>> = {
  add: 'n:dry-run v:verbose i:interactive p:patch e:edit f:force u:update N:intent-to-add A:all',
  branch:
    'v:verbose q:quiet t=track u=set-upstream-to r:remotes a:all d:delete m:move c:copy l:list f:force i:ignore-case',
  checkout: 'q:quiet m:merge d:detach t=track f:force 2:ours 3:theirs p:patch',
  'cherry-pick': 'n:no-commit e:edit s:signoff m=mainline X=strategy-option S=gpg-sign',
  clean: 'q:quiet n:dry-run f:force i:interactive e=exclude',
  clone:
    'v:verbose q:quiet n:no-checkout l:local s:shared j=jobs o=origin b=branch u=upload-pack c=config 4:ipv4 6:ipv6',
  commit: `q:quiet v:verbose F=file m=message c=reedit-message C=reuse-message s:signoff t=template e:edit S=gpg-sign a:all
    i:include p:patch o:only n:no-verify z:null u=untracked-files`,
  config: 'f=file l:list e:edit t=type z:null',
  fetch: `v:verbose q:quiet a:append f:force m:multiple t:tags j=jobs p:prune P:prune-tags k:keep u:update-head-ok
    o=server-option 4:ipv4 6:ipv6`,
  merge: 'e:edit s=strategy X=strategy-option m=message F=file v:verbose q:quiet S=gpg-sign',
  mv: 'v:verbose n:dry-run f:force',
  pull: `v:verbose q:quiet r=rebase s=strategy X=strategy-option S=gpg-sign a:append f:force t:tags p:prune j=jobs k:keep
    o=server-option 4:ipv4 6:ipv6`,
  push: 'v:verbose q:quiet d:delete n:dry-run f:force u:set-upstream o=push-option 4:ipv4 6:ipv6',
  rebase: `q:quiet v:verbose n:no-stat f:force-rebase m:merge i:interactive S=gpg-sign x=exec r=rebase-merges s=strategy
    X=strategy-option`,
  reset: 'q:quiet p:patch N:intent-to-add',
  restore: 's=source S:staged W:worktree q:quiet m:merge 2:ours 3:theirs p:patch',
  revert: 'n:no-commit e:edit s:signoff m=mainline X=strategy-option S=gpg-sign',
  rm: 'n:dry-run q:quiet f:force',
  stash: 'k:keep-index S:staged p:patch q:quiet u:include-untracked a:all m=message',
  switch: 'c=create C=force-create q:quiet m:merge d:detach t=track f:force',
  tag: 'l:list d:delete v:verify a:annotate m=message F=file e:edit s:sign u=local-user f:force i:ignore-case',
  worktree: 'f:force d:detach q:quiet',
}

/** Options that stand for others, or do what those do and more. */
const IMPLIED: Readonly<Record<string, readonly string[]>> = {
  'branch -D': ['--delete', '--force'],
  'branch -M': ['--move', '--force'],
  'branch -C': ['--copy', '--force'],
  'add --no-ignore-removal': ['--all'],
  'push --force-with-lease': ['--force-with-lease', '--force'],
  'push --mirror': ['--mirror', '--force', '--delete', '--prune', '--all', '--tags'],
  'push --prune': ['--prune', '--delete'],
  'push --branches': ['--all'],
  'push --follow-tags': ['--follow-tags', '--tags'],
  'rebase --no-ff': ['--force-rebase'],
  'stash --all': ['--all', '--include-untracked'],
  'switch --discard-changes': ['--force'],
}

/** Settings that `git -c` can give in the place of an option. */
const CONFIGURED: readonly (readonly [RegExp, readonly string[]])[] = [
  [/^core\.hookspath=/i, ['--no-verify']],
  [/^remote\..*\.mirror\b/i, IMPLIED['push --mirror'] ?? []],
  [/^remote\..*\.push=\+/i, ['--force']],
  [/^clean\.requireforce=/i, ['--force']],
]

function longForms(subcommand: string, word: string): string[] {
  if (word.startsWith('--')) {
    const written = `${subcommand} ${word.split('=')[0]}`
    // `--force` is an option of its own, and not short for `--force-with-lease`.
    const begun = word === '--force' ? [] : Object.entries(IMPLIED).filter(([option]) => option.startsWith(written))
    return [...(IMPLIED[written] ?? [word, ...begun.flatMap(([, meant]) => meant)])]
  }
  const known = SHORT_OPTIONS[subcommand]?.split(/\s+/) ?? []
  const forms: string[] = []
  for (const letter of word.slice(1, 32)) {
    const entry = known.find((each) => each.startsWith(letter))
    const option = entry ? `--${entry.slice(2)}` : `-${letter}`
    forms.push(...(IMPLIED[`${subcommand} ${option}`] ?? [option]))
    if (entry?.[1] === '=') break
  }
  return forms
}

/** `+main` is `--force main`, and `:main` is `--delete main`. */
function refspecForms(word: string): string[] {
  if (/^\+./.test(word)) return ['--force', ...refspecForms(word.slice(1))]
  return /^:./.test(word) ? ['--delete', word.slice(1)] : [word]
}

/** The arguments of git with each option in its long form, so that a rule holds however the option is written. */
export function plainGitArguments(args: readonly Arg[]): Arg[] {
  const [at = args.length] = parseOptions(args, 0, GIT_OPTIONS, true).operands
  const subcommand = args[at] ?? ''
  if (!Object.hasOwn(SHORT_OPTIONS, subcommand)) return [...args]
  const before = args.slice(0, at)
  const configured = CONFIGURED.flatMap(([setting, options]) =>
    before.some((word) => setting.test(word ?? '')) ? options : [],
  )
  const own = args.slice(at + 1).flatMap((word): Arg[] => {
    if (word === null || word === '--') return [word]
    // In a rule, `-f*` is a wildcard.
    if (/^-./.test(word)) return /^-\w*\*$/.test(word) ? [word] : longForms(subcommand, word)
    return subcommand === 'push' || subcommand === 'fetch' ? refspecForms(word) : [word]
  })
  return [...before, subcommand, ...own, ...configured]
}
