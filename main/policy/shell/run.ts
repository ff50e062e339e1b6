import { resolve } from 'node:path'
import type { Span } from '../../../common/approvals.ts'
import { anyCommand, type Arg, programIndex, programName } from '../engine/actions.ts'
import { isPerProcess, MAX_PATH } from '../files/locate.ts'
import { fileArguments, hostArguments } from './arguments.ts'
import { type Context, either, type Flow, type Line, stay, union } from './line.ts'
import { parseOptions } from './options.ts'
import { evaluatesArguments, fileUse, readsListedFiles, setsVariables } from './programs.ts'
import { innerCommands } from './wrappers.ts'

/** One command with its words expanded, in one folder. */
export interface Invocation {
  readonly words: readonly Arg[]
  readonly folder: string
  readonly span: Span
  /** What it reads, when that is a here-document. */
  readonly input?: Arg
  /** It may not run at all, because a redirect can fail. */
  readonly redirected?: boolean
  /** Its unknown words are only printed. */
  readonly harmless?: boolean
  /** Its words are only written to a file, as in `echo .env >> .gitignore`. */
  readonly verbatim?: boolean
}

export type WalkScript = (line: Line, source: string, context: Context) => Flow

/** These run their command in the shell itself, so its `cd` lasts. */
const IN_SAME_SHELL = /^(builtin|command|eval|noglob|nocorrect|source|\.)$/
const UNKNOWN_FOLDER = 'The folder that it moves to is only known when the line runs.'

function changeFolder(line: Line, argv: readonly Arg[], { folder, span, redirected }: Invocation): Flow {
  const { disk, place } = line.scene
  const { operands, options } = parseOptions(argv, 1, '+')
  const [name] = argv
  const [target = name === 'cd' ? place.home : null, ...extra] = operands.map((at) => argv[at] ?? null)
  const usual = extra.length === 0 && options.every((option) => /^[LP]$/.test(option.name))
  line.moves++
  if (target === null || target === '-' || target.length > MAX_PATH || name === 'popd' || !usual) {
    line.unresolved(UNKNOWN_FOLDER, span)
    return { ok: [folder], failed: [folder] }
  }
  if (operands.length === 0) line.file('read', target, folder, span)
  // The shell takes `..` off the path as it was written, unless that fails or -P is given.
  const logical = resolve(folder, target)
  const physical = disk.resolve(folder, target)
  const same = disk.resolve(logical, '') === physical
  if (!same) line.file('read', logical, folder, span)
  const certain = same && disk.entry(physical) === 'folder' && !redirected && !line.disturbed
  return { ok: same && options.length === 0 ? [logical] : union([logical, physical]), failed: certain ? [] : [folder] }
}

/** Records a command, the files and hosts that it names, and the commands that it runs in its turn. */
export function run(line: Line, invocation: Invocation, outer: Context, walkScript: WalkScript): Flow {
  const { words, folder, span } = invocation
  const context = { ...outer, folders: [folder], depth: outer.depth + 1 }
  line.spend(words.length, context)
  const start = programIndex(words)
  const argv = words.slice(start)
  const [program] = argv
  if (program === null) line.add({ ...anyCommand('Which program it runs is only known when the line runs.'), span })

  const name = programName(program ?? '')
  const inners = innerCommands(argv)
  const use = fileUse(argv)
  // The words of a wrapped command are judged as that command's own. A launcher keeps them too, since rules name it.
  const wrapped = use.readsOnly || name === 'git' ? [] : inners.filter(({ implied }) => !implied)
  const pathWords = start + (invocation.verbatim ? 0 : Math.min(argv.length, ...wrapped.map(({ at }) => at)))
  const files = fileArguments(words, pathWords, use, folder, line.scene)
  const hosts = name === 'echo' ? [] : hostArguments(name, argv.slice(1))
  line.spend(files.length / 2, context)
  line.add({
    type: 'run',
    words,
    span,
    ...(use.readsOnly && { readsOnly: true }),
    ...(files.length > 0 && { files }),
    ...(hosts.length > 0 && { hosts }),
    ...(context.within && { within: context.within }),
    ...(context.implied && { implied: true }),
  })
  if (
    (program !== null && argv.includes(null) && !invocation.harmless) ||
    files.some(({ path }) => isPerProcess(path)) ||
    readsListedFiles(argv)
  ) {
    const why = `An argument of ${name} is only known when the line runs.`
    line.add({ type: 'unknown', kind: 'read', why, words, reaches: true, span })
  }
  if (evaluatesArguments(argv)) line.add({ ...anyCommand(`${name} may set a variable or run a command here.`), span })
  if (use.doubt) line.add({ type: 'unknown', kind: 'execute', why: use.doubt, span })
  for (const path of use.writes ?? []) line.file('edit', path, folder, span)
  for (const path of use.deletes ?? []) line.file('delete', path, folder, span, use.clears)

  if (program === 'cd' || program === 'pushd' || program === 'popd') return changeFolder(line, argv, invocation)
  if (/^(break|continue|return)$/.test(name) && line.moves > 0) line.unresolved(UNKNOWN_FOLDER, span)
  line.reassigned ||= program === undefined || setsVariables(argv)

  const flows = inners.map((inner) => {
    if (inner.folder === null) line.unresolved(UNKNOWN_FOLDER, span)
    const there = inner.folder ? line.scene.disk.resolve(folder, inner.folder.slice(0, MAX_PATH)) : folder
    const at = start + inner.at
    const within =
      outer.within && outer.span
        ? outer.within
        : { words: outer.within?.words ?? words, at: (outer.within?.at ?? 0) + at }
    const inside = { ...context, folders: [there], within, implied: context.implied ?? inner.implied }
    if ('words' in inner)
      return run(line, { ...invocation, words: inner.words, folder: there, harmless: false }, inside, walkScript)
    const script = 'script' in inner ? inner.script : (invocation.input ?? null)
    if (script !== null) return walkScript(line, script, { ...inside, variables: new Map(), span })
    line.add({ ...anyCommand(`What ${name} runs is only known when the line runs.`), span })
    return stay(context)
  })
  line.disturbed ||= !use.readsOnly
  return IN_SAME_SHELL.test(name) ? either(stay(context), ...flows) : stay(context)
}
