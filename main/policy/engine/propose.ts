import { dirname, relative, sep } from 'node:path'
import { type CommandPattern, parseCommandPattern, printCommandPattern } from '../../../common/command-pattern.ts'
import { type Rule, type RuleEffect, ruleProblem, sameRule } from '../../../common/rules.ts'
import { isWithin } from '../../paths.ts'
import { GIT_OPTIONS, parseOptions } from '../shell/options.ts'
import { fileUse } from '../shell/programs.ts'
import { innerCommands, isWrapper } from '../shell/wrappers.ts'
import {
  type Arg,
  changesFiles,
  type FileRef,
  isLoopback,
  leaves,
  programIndex,
  programName,
  type Reduced,
  type RunAction,
} from './actions.ts'
import type { Ruling } from './ruling.ts'
import { argvOf } from './match-command.ts'
import { escapeGlob } from './match-path.ts'

const MAX_RULES = 6
const INTERPRETER =
  /^(python|pypy|node|nodejs|deno|tsx|ts-node|ruby|perl|php|lua|luajit|rscript|julia|java|osascript|pwsh|powershell|cmd|expect|tclsh)[\d.]*$/
/** Their arguments decide how much harm they do. */
const EXACT_ONLY =
  /^(rm|rmdir|dd|shred|chmod|chown|kill|pkill|killall|curl|wget|scp|rsync|nc|[gmn]?awk|sed|tar|sqlite3|psql|mysql|export|source|\.|trap|alias)$/
const TAKES_FILES = /^(touch|mkdir|cp|mv|tee|ln)$/
const HAS_SUBCOMMANDS =
  /^(git|gh|npm|pnpm|yarn|bun|cargo|go|docker|podman|kubectl|helm|terraform|aws|gcloud|az|make|just|pip3?|uv|poetry|brew|apt(-get)?|systemctl|dotnet|mvn|gradlew?|bundle|composer)$/
/** The word after these matters as much as they do. */
const HAS_THIRD_WORD =
  /^((npm|pnpm|yarn|bun) run(-script)?|git (stash|remote|worktree|submodule|config)|go (mod|run)|docker compose|uv pip|(gh|aws|gcloud|az|kubectl) \S+)$/
const SUBCOMMAND = /^[a-z][\w:-]*$/i

/** How many words of a command to keep before `*`: all of them when only the exact command will do. None for no rule. */
function stem(argv: readonly string[]): number | 'exact' | undefined {
  const [program = '', first, second] = argv
  const name = programName(program)
  if (INTERPRETER.test(name)) {
    if (first === undefined || argv.slice(1).every((word) => /^-[a-z]?$/.test(word))) return undefined
    if (first === '-m' && second) return second === 'pip' ? 'exact' : 3
    return /^[^-].*\.\w+$/.test(first) ? 2 : 'exact'
  }
  const [inner] = innerCommands(argv)
  if (inner && 'input' in inner) return undefined
  if (inner && ('script' in inner || (!isWrapper(name) && !inner.implied))) return 'exact'
  if (inner) {
    const start = inner.at + programIndex(argv.slice(inner.at))
    const rest = stem(argv.slice(start))
    return typeof rest === 'number' ? start + rest : rest
  }
  if (isWrapper(name)) return first === undefined ? undefined : 'exact'
  if (name === 'sed' && first === '-n') return 2
  if (EXACT_ONLY.test(name)) return 'exact'
  if (TAKES_FILES.test(name) || fileUse([program]).readsOnly) return 1
  if (first === undefined || !SUBCOMMAND.test(first)) return HAS_SUBCOMMANDS.test(name) ? 'exact' : 1
  if (!HAS_THIRD_WORD.test(`${name} ${first}`)) return 2
  return second !== undefined && SUBCOMMAND.test(second) ? 3 : 'exact'
}

/** A deny rule sees through the options before git's subcommand, so it need not repeat them. */
function withoutGitOptions(words: readonly Arg[]): readonly Arg[] {
  const argv = argvOf(words)
  const [at] = argv[0] === 'git' ? parseOptions(argv, 1, GIT_OPTIONS, true).operands : []
  return at === undefined ? words : ['git', ...argv.slice(at)]
}

function commandPattern(run: RunAction, effect: RuleEffect): CommandPattern | undefined {
  const words = effect === 'allow' ? run.words : withoutGitOptions(run.words)
  const unknown = words.findIndex((word) => word === null || word.includes('\0'))
  const known = words.slice(0, unknown < 0 ? undefined : unknown).filter((word) => word !== null)
  const start = programIndex(known)
  const kept = start < known.length ? stem(known.slice(start)) : 'exact'
  const from = effect === 'allow' ? 0 : start
  if (typeof kept === 'number') return { words: known.slice(from, start + kept), open: true }
  if (effect === 'allow') return kept && unknown < 0 ? { words: known, open: false } : undefined
  return from < known.length ? { words: known.slice(from), open: true } : undefined
}

/** A file's folder, or the file alone where that would be too much. */
function pathPattern({ path, guard }: FileRef, cwd: string, effect: RuleEffect): string {
  const written = (full: string): string =>
    escapeGlob((isWithin(cwd, full) ? relative(cwd, full) || '.' : full).replaceAll(sep, '/')).replace(/^~/, './~')
  const folder = dirname(path)
  return effect === 'allow' && !guard && folder !== cwd && isWithin(cwd, folder)
    ? `${written(folder)}/**`
    : written(path)
}

/** The narrowest useful rule for what a ruling is about. It is never a bare interpreter or wrapper. */
export function ruleFor(
  { action, file, host }: Pick<Ruling, 'action' | 'file' | 'host'>,
  request: Reduced,
  cwd: string,
  effect: RuleEffect,
): Rule | undefined {
  // Without a port, a rule for this machine would open every service on it.
  if (host) return { effect, host: isLoopback(host) && !/:\d+$/.test(host) ? `${host}:80` : host }
  if (file) {
    const changes = action.type !== 'run' || 'changed' in file || (file.guard && !action.readsOnly)
    const kind =
      action.type === 'file' && changesFiles(action.kind)
        ? action.kind
        : action.type === 'file' || !changes
          ? 'read'
          : 'edit'
    return { effect, kind, path: pathPattern(file, cwd, effect) }
  }
  if (action.type === 'tool') return request.tool === 'tool' ? undefined : { effect, tool: request.tool }
  const pattern = action.type === 'run' ? commandPattern(action, effect) : undefined
  const command = pattern && printCommandPattern(pattern)
  if (!command || command.length > 500) return undefined
  return effect === 'allow' && leaves(request) ? { effect, command, outside: true } : { effect, command }
}

/** Rules that together allow a request that asks, or none. `rejudge` judges it with some rules added. */
export function propose(request: Reduced, cwd: string, rejudge: (added: readonly Rule[]) => readonly Ruling[]): Rule[] {
  const rules: Rule[] = []
  while (rules.length <= MAX_RULES) {
    const open = rejudge(rules).filter(({ effect }) => effect !== 'allow')
    const [next] = open
    if (!next) return rules
    if (open.some(({ basis }) => basis !== 'preset' && basis !== 'protected')) break
    const rule = ruleFor(next, request, cwd, 'allow')
    if (!rule || ruleProblem(rule) || rules.some((each) => sameRule(each, rule))) break
    rules.push(rule)
  }
  return []
}

/** Says so when an allow rule lets an agent run any code at all, as `python *` does. */
export function blanketWarning({ effect, command, path, host, tool, kind }: Rule): string | undefined {
  if (effect !== 'allow' || path || host) return undefined
  if (!command)
    return (kind ? kind === 'execute' : !tool || tool === 'bash') ? 'This rule allows every command.' : undefined
  const { words, open } = parseCommandPattern(command)
  const [program, ...args] = words.slice(programIndex(words))
  if (!open || program === undefined) return open ? 'This rule allows every command.' : undefined
  const takesCode = INTERPRETER.test(programName(program)) && args.every((word) => word.startsWith('-'))
  const launches = innerCommands([program, ...args, 'x']).some(({ at, implied }) => implied && at > args.length)
  return takesCode || launches ? `This rule lets an agent run any code through ${program}.` : undefined
}
