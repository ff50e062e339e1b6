import type { Preset, Rule } from '../../../common/rules.ts'
import type { ToolKind } from '../../../common/transcript/index.ts'
import type { Disk } from '../files/disk.ts'
import { freezesPath, hidesPath } from '../path-rules.ts'
import {
  type Action,
  changesFiles,
  type FileArgument,
  type FileRef,
  hostOf,
  leaves,
  programIndex,
  readsFiles,
  type Reduced,
  type RunAction,
  type UnknownAction,
} from './actions.ts'
import { canWrite, type Enclosure, matchesSandbox, type Surroundings } from './enclosure.ts'
import { matchesStrictly } from './match-command.ts'
import { isTool, namesTool } from './match-tool.ts'
import type { CompiledRule, RuleSet } from './rule-set.ts'
import { type Outcome, type Ruling, strictest } from './ruling.ts'

export interface Policy {
  readonly preset: Preset
  readonly rules: RuleSet
  readonly disk: Disk
  readonly place: Surroundings
  /** None when the session runs in no sandbox. Under `auto` there is one, and it confines. */
  readonly enclosure?: Enclosure
  /** Rules that are known to cover no file that git tracks. */
  readonly notInGit?: ReadonlySet<Rule>
  /** The settings could not be read, so nothing is allowed without asking. */
  readonly unsure?: boolean
}

const UNSURE: Outcome = { effect: 'ask', basis: 'unsure' }
const BY_PRESET: Outcome = { effect: 'allow', basis: 'preset' }
const EXPECTED: Outcome = { effect: 'allow', basis: 'expected' }

const coversKind = (wanted: ToolKind, kind: ToolKind): boolean =>
  wanted === kind || (wanted === 'read' && readsFiles(kind)) || (wanted === 'edit' && changesFiles(kind))

const spellings = ({ path, original, aliases = [] }: FileRef): (string | undefined)[] => [path, original, ...aliases]

class Judge {
  readonly rulings: Ruling[] = []
  readonly #request: Reduced
  readonly #policy: Policy
  readonly #leaves: boolean
  /** The sandbox that this request runs in, if it does. */
  readonly #enclosure: Enclosure | undefined
  /** Whether the preset may allow this request because the sandbox confines it. */
  readonly #confined: boolean

  constructor(request: Reduced, policy: Policy) {
    this.#request = request
    this.#policy = policy
    this.#leaves = leaves(request)
    const covered = policy.enclosure?.covers === 'agent' || request.kind === 'execute'
    this.#enclosure = covered && !this.#leaves ? policy.enclosure : undefined
    this.#confined = policy.preset === 'auto' && Boolean(this.#enclosure?.confines)
  }

  /** The strictest of the deny and ask rules among `candidates` whose other fields match too. */
  #restriction(candidates: readonly CompiledRule[], kinds: readonly ToolKind[], run?: RunAction): Outcome | undefined {
    let found: Rule | undefined
    for (const { rule, command } of candidates) {
      if (rule.effect === 'allow' || (found && rule.effect === 'ask')) continue
      if (rule.tool !== undefined && !namesTool(rule.tool, this.#request.tool)) continue
      const wanted = rule.kind
      if (wanted && wanted !== this.#request.kind && !kinds.some((kind) => coversKind(wanted, kind))) continue
      if (command && !(run && command.generously(run.words))) continue
      found = rule
      if (rule.effect === 'deny') break
    }
    return found && { effect: found.effect, basis: 'rule', rule: found }
  }

  #allows({ rule, command }: CompiledRule, kind: ToolKind, run?: RunAction): boolean {
    if (rule.effect !== 'allow' || (rule.tool !== undefined && !isTool(rule.tool, this.#request.tool))) return false
    if (this.#leaves && kind === 'execute' && !rule.outside) return false
    const fits = !rule.kind || rule.kind === kind || (rule.kind === 'read' && kind === 'search')
    if (!command) return fits
    return run !== undefined && (fits || rule.kind === 'execute') && matchesStrictly(command, run.words)
  }

  #permission(candidates: readonly CompiledRule[], kind: ToolKind, run?: RunAction): Outcome | undefined {
    const rule = candidates.find((entry) => this.#allows(entry, kind, run))?.rule
    return rule && { effect: 'allow', basis: 'rule', rule }
  }

  #preset(kind: ToolKind, inProject = false): Outcome {
    const { preset } = this.#policy
    const inBounds = inProject && (readsFiles(kind) || preset === 'edit' || preset === 'auto')
    if (preset === 'full' || inBounds || (this.#confined && kind === 'execute')) return BY_PRESET
    return {
      effect: preset === 'read-only' && (kind === 'execute' || changesFiles(kind)) ? 'deny' : 'ask',
      basis: 'preset',
    }
  }

  /** Under `auto`, whether a file outside the project is within the sandbox's bounds all the same. */
  #withinSandbox({ path }: FileRef, kind: ToolKind): boolean {
    const { preset, place, enclosure } = this.#policy
    if (preset !== 'auto' || !enclosure || this.#leaves) return false
    return this.#confined
      ? readsFiles(kind) || canWrite(enclosure, path, place)
      : matchesSandbox(enclosure, path, kind, place)
  }

  /** After a `cd` that can fail, a line may or may not mean this file. It need not ask if the sandbox protects the file. */
  #isLeftToSandbox({ folderUnsure }: Action, file?: FileRef): boolean {
    const { enclosure, place } = this.#policy
    if (!folderUnsure || !this.#confined || !enclosure || !file) return false
    return file.guard !== 'secret' && !canWrite(enclosure, file.path, place)
  }

  #record(found: Outcome | undefined, action: Action, about?: Pick<Ruling, 'file' | 'host'>): void {
    if (!found) return
    const isNeedless = found.effect === 'ask' && !found.rule && this.#isLeftToSandbox(action, about?.file)
    const outcome = isNeedless ? BY_PRESET : found
    const mayBeAllowed = outcome.effect === 'allow' || (outcome.effect === 'ask' && outcome.basis === 'preset')
    const unsure = this.#policy.unsure && mayBeAllowed && outcome.basis !== 'thought'
    const { effect, basis, rule } = unsure ? UNSURE : outcome
    this.rulings.push({ effect, basis, rule, action, file: about?.file, host: about?.host })
  }

  /** Under `auto`, whether a file that is named like a secret holds nothing of the user's. direnv would run an `.envrc`. */
  #isAgentsOwn({ path, outside }: FileRef): boolean {
    const { preset, disk, enclosure } = this.#policy
    if (preset !== 'auto' || this.#leaves || outside || path.endsWith('.envrc')) return false
    return disk.entry(path) === 'missing' || (this.#confined && !enclosure?.hides(path))
  }

  /** What stops a file from being used in one of `kinds`: a rule, its protection, or a rule for what it holds. */
  #obstacle(file: FileRef, kinds: readonly ToolKind[], run?: RunAction): Outcome | undefined {
    const { rules } = this.#policy
    const restriction = this.#restriction(rules.forPaths(spellings(file)), kinds, run)
    if (restriction) return restriction
    const changes = kinds.find(changesFiles)
    const guarded = file.guard === 'secret' ? !this.#isAgentsOwn(file) : file.guard && changes
    if (guarded && !this.#naming(file, changes ?? 'read', run)) return { effect: 'ask', basis: 'protected' }
    return file.deep || file.tracked ? this.#held(file, kinds, run) : undefined
  }

  /** A rule for something that is reached by going through a folder. */
  #held({ path, tracked }: FileRef, kinds: readonly ToolKind[], run?: RunAction): Outcome | undefined {
    const { rules, disk, notInGit } = this.#policy
    const inside = tracked ? rules.reaching(path).filter(({ rule }) => !notInGit?.has(rule)) : rules.below(path, disk)
    // The sandbox keeps a command from denied files, but not from git's copies. Outside `auto`, a change asks anyway.
    const leftToSandbox = this.#enclosure && tracked !== 'shown' && (this.#confined || !kinds.some(changesFiles))
    const exposed = leftToSandbox ? inside.filter(({ rule }) => !hidesPath(rule) && !freezesPath(rule)) : inside
    const held = this.#restriction(exposed, tracked === 'shown' ? ['read'] : kinds, run)
    return held && { ...held, effect: 'ask', basis: tracked ? 'tracked' : 'holds' }
  }

  /** An allow rule that names a file without a wildcard, by its path or as a word of the command. */
  #naming(file: FileRef | FileArgument, kind: ToolKind, run?: RunAction): Outcome | undefined {
    const { rules } = this.#policy
    const word = 'word' in file && file.word >= 0 ? file.word : Infinity
    const byPath = rules.forPaths([file.path, file.original]).filter(({ path }) => path?.literal)
    const byWord = run
      ? rules.forCommand(run.words).filter(({ command }) => command && command.words.length > word)
      : []
    return this.#permission([...byPath, ...byWord], kind, run)
  }

  #file(file: FileRef, kind: ToolKind): Outcome {
    const { rules, preset } = this.#policy
    const general = this.#restriction(rules.general, [kind])
    const outcome =
      strictest([this.#obstacle(file, [kind]), general].filter((each) => each !== undefined)) ??
      this.#permission([...rules.forPaths([file.path, file.original]), ...rules.general], kind) ??
      this.#preset(kind, !file.outside || this.#withinSandbox(file, kind))
    if (preset !== 'read-only' || !changesFiles(kind) || outcome.effect === 'deny') return outcome
    return outcome.rule?.effect === 'allow'
      ? { effect: 'deny', basis: 'ceiling', rule: outcome.rule }
      : this.#preset(kind)
  }

  /** A rule with a command and a path or host allows the command when every operand after its words matches. */
  #permissionByOperands(run: RunAction): Outcome | undefined {
    const { rules } = this.#policy
    if (!rules.pairsOperands) return undefined
    const forWord = (index: number): readonly CompiledRule[] => {
      const host = hostOf(run.words[index] ?? '')
      const file = run.files?.find(({ word }) => word === index)
      return host ? rules.forHost(host) : file ? rules.forPaths([file.path, file.original]) : []
    }
    const operands = run.words.flatMap((word, index) =>
      index > programIndex(run.words) && !/^--?[a-z-]*$/i.test(word ?? '') ? [index] : [],
    )
    const candidates = forWord(operands.at(-1) ?? -1).filter(
      (entry) =>
        entry.command &&
        operands.every((index) => index < (entry.command?.words.length ?? 0) || forWord(index).includes(entry)),
    )
    return this.#permission(candidates, 'execute', run)
  }

  #command(run: RunAction): Outcome | undefined {
    const { rules, preset } = this.#policy
    const candidates = [...rules.forCommand(run.words), ...rules.general]
    const restriction = this.#restriction(candidates, ['execute'], run)
    if (restriction || run.implied) return restriction
    const { within } = run
    const spelledOut =
      within && rules.forCommand(within.words).filter(({ command }) => command && command.words.length > within.at)
    const permission =
      this.#permission(candidates, 'execute', run) ??
      (spelledOut && this.#permission(spelledOut, 'execute', { ...run, words: within.words })) ??
      this.#permissionByOperands(run)
    if (!permission) return this.#preset('execute')
    return preset === 'read-only' ? { ...permission, effect: 'ask', basis: 'ceiling' } : permission
  }

  #run(action: Action & RunAction): void {
    const { rules } = this.#policy
    this.#record(this.#command(action), action)
    const kinds: ToolKind[] = action.readsOnly ? ['read'] : ['read', 'edit', 'delete', 'move']
    for (const file of action.files ?? []) {
      // The command would only come across this secret file in a folder, where the sandbox hides it.
      if (this.#enclosure && file.guard === 'secret' && file.word < 0 && !file.deep) continue
      const outcome =
        this.#obstacle(file, kinds, action) ??
        ((file.guard ?? file.outside) && this.#naming(file, action.readsOnly ? 'read' : 'edit', action)) ??
        (file.outside && this.#file({ ...file, guard: undefined }, file.changed ? 'edit' : 'read'))
      this.#record(outcome, action, { file })
    }
    for (const host of action.hosts ?? [])
      this.#record(this.#restriction(rules.forHost(host), ['fetch'], action), action, { host })
  }

  #couldApply({ rule, command }: CompiledRule, { kind, words, reaches }: UnknownAction): boolean {
    if (rule.tool !== undefined && !namesTool(rule.tool, this.#request.tool)) return false
    if (command) return words !== undefined && command.generously(words, true)
    if (kind === 'fetch' ? rule.path : this.#request.kind !== 'execute' && rule.host) return false
    return Boolean(reaches && (rule.path || rule.host || (rule.kind && coversKind(rule.kind, kind))))
  }

  #unknown(action: UnknownAction): Outcome {
    const { rules, preset } = this.#policy
    const restriction = this.#restriction(rules.general, [action.kind])
    const usual = this.#preset(action.kind)
    if (restriction?.effect === 'deny' || usual.effect === 'deny')
      return restriction?.effect === 'deny' ? restriction : usual
    // The sandbox holds a confined line to the rules about paths and hosts, but not to those about commands.
    const confinedLine = this.#confined && this.#request.kind === 'execute'
    if (restriction || (preset !== 'full' && !confinedLine)) return restriction ?? { effect: 'ask', basis: 'unknown' }
    const rule = rules.restrictive.find(
      (entry) => (entry.command ?? !confinedLine) && this.#couldApply(entry, action),
    )?.rule
    return rule ? { effect: 'ask', basis: 'unknown', rule } : BY_PRESET
  }

  #tool({ expected }: Action): Outcome {
    const { general } = this.#policy.rules
    const { kind } = this.#request
    const named = general.filter(({ rule }) => rule.tool !== undefined)
    if (kind === 'think') return { effect: 'allow', basis: 'thought' }
    return (
      this.#restriction(general, [kind]) ??
      this.#permission(named, kind) ??
      (expected ? EXPECTED : this.#preset('other'))
    )
  }

  #fetch({ host, expected }: Action & { type: 'fetch' }): Outcome {
    const { rules } = this.#policy
    const candidates = [...rules.forHost(host), ...rules.general]
    const byRule = this.#restriction(candidates, ['fetch']) ?? this.#permission(candidates, 'fetch')
    if (byRule) return byRule
    if (expected) return EXPECTED
    // A confined command's connections are judged when it makes them.
    return this.#confined && this.#request.kind === 'execute' ? BY_PRESET : this.#preset('fetch')
  }

  judge(action: Action): void {
    switch (action.type) {
      case 'run':
        return this.#run(action)
      case 'file':
        return this.#record(this.#file(action, action.kind), action, { file: action })
      case 'fetch':
        return this.#record(this.#fetch(action), action, { host: action.host })
      case 'leave':
        return
      case 'unknown':
        return this.#record(this.#unknown(action), action)
      case 'tool':
        this.#record(this.#tool(action), action)
        for (const file of action.files ?? []) this.#record(this.#obstacle(file, ['read', 'edit']), action, { file })
    }
  }
}

/** Judges each thing that a request does. The strictest ruling is the verdict. */
export function judge(request: Reduced, policy: Policy): Ruling[] {
  const court = new Judge(request, policy)
  for (const action of request.actions) court.judge(action)
  return court.rulings
}
