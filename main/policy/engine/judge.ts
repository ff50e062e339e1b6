import type { Preset, Rule, RuleEffect } from '../../../common/rules.ts'
import type { ToolKind } from '../../../common/transcript/index.ts'
import type { Disk } from '../files/disk.ts'
import {
  type Action,
  changesFiles,
  type FileArgument,
  type FileRef,
  hostOf,
  programIndex,
  readsFiles,
  type Reduced,
  type RunAction,
  type UnknownAction,
} from './actions.ts'
import { matchesStrictly } from './match-command.ts'
import type { CompiledRule, RuleSet } from './rule-set.ts'

export interface Policy {
  readonly preset: Preset
  readonly rules: RuleSet
  readonly disk: Disk
  /** The settings could not be read, so nothing is allowed without asking. */
  readonly unsure?: boolean
}

/** How one action, or one file or host that it names, was judged. */
export interface Ruling {
  readonly effect: RuleEffect
  /** `holds`: a folder holds what the rule is about. `ceiling`: read-only overrules the rule. */
  readonly basis: 'rule' | 'preset' | 'protected' | 'unknown' | 'holds' | 'ceiling' | 'unsure' | 'thought'
  readonly action: Action
  readonly rule?: Rule
  readonly file?: FileRef
  readonly host?: string
}

type Outcome = Pick<Ruling, 'effect' | 'basis' | 'rule'>

const UNSURE: Outcome = { effect: 'ask', basis: 'unsure' }
const SEVERITY = { allow: 0, ask: 1, deny: 2 }

/** Deny, then ask, then allow. Of equals, one that a rule decided, and then one about a protected file. */
export function strictest<T extends Outcome>(outcomes: readonly T[]): T | undefined {
  const weight = ({ effect, rule, basis }: T): number =>
    SEVERITY[effect] * 3 + (rule ? 2 : Number(basis === 'protected'))
  return outcomes.reduce<T | undefined>((best, next) => (best && weight(best) >= weight(next) ? best : next), undefined)
}

/** Agents put the name of an MCP server before that of its tool. */
function namesTool(name: string, tool: string): boolean {
  const [wanted, given] = [name.toLowerCase(), tool.toLowerCase()]
  return given === wanted || (given.endsWith(wanted) && /[_./:-]/.test(given.charAt(given.length - wanted.length - 1)))
}

const coversKind = (wanted: ToolKind, kind: ToolKind): boolean =>
  wanted === kind || (wanted === 'read' && readsFiles(kind)) || (wanted === 'edit' && changesFiles(kind))

const spellings = ({ path, original, aliases = [] }: FileRef): (string | undefined)[] => [path, original, ...aliases]

class Judge {
  readonly rulings: Ruling[] = []
  readonly #request: Reduced
  readonly #policy: Policy

  constructor(request: Reduced, policy: Policy) {
    this.#request = request
    this.#policy = policy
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
    if (rule.effect !== 'allow' || (rule.tool !== undefined && rule.tool !== this.#request.tool)) return false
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
    if (preset === 'full' || (inProject && (readsFiles(kind) || preset === 'edit')))
      return { effect: 'allow', basis: 'preset' }
    return {
      effect: preset === 'read-only' && (kind === 'execute' || changesFiles(kind)) ? 'deny' : 'ask',
      basis: 'preset',
    }
  }

  #record(outcome: Outcome | undefined, action: Action, about?: Pick<Ruling, 'file' | 'host'>): void {
    if (!outcome) return
    const mayBeAllowed = outcome.effect === 'allow' || (outcome.effect === 'ask' && outcome.basis === 'preset')
    const unsure = this.#policy.unsure && mayBeAllowed && outcome.basis !== 'thought'
    const { effect, basis, rule } = unsure ? UNSURE : outcome
    this.rulings.push({ effect, basis, rule, action, file: about?.file, host: about?.host })
  }

  /** What stops a file from being used in one of `kinds`: a rule, its protection, or a rule for what it holds. */
  #obstacle(file: FileRef, kinds: readonly ToolKind[], run?: RunAction): Outcome | undefined {
    const { rules, disk } = this.#policy
    const restriction = this.#restriction(rules.forPaths(spellings(file)), kinds, run)
    if (restriction) return restriction
    const changes = kinds.find(changesFiles)
    if ((file.guard === 'secret' || (file.guard && changes)) && !this.#naming(file, changes ?? 'read', run))
      return { effect: 'ask', basis: 'protected' }
    const held = file.deep && this.#restriction(rules.below(file.path, disk), kinds, run)
    return held ? { ...held, effect: 'ask', basis: 'holds' } : undefined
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
      this.#preset(kind, !file.outside)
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
    if (restriction || preset !== 'full') return restriction ?? { effect: 'ask', basis: 'unknown' }
    const rule = rules.restrictive.find((entry) => this.#couldApply(entry, action))?.rule
    return rule ? { effect: 'ask', basis: 'unknown', rule } : usual
  }

  #tool(): Outcome {
    const { general } = this.#policy.rules
    const { kind } = this.#request
    const named = general.filter(({ rule }) => rule.tool !== undefined)
    if (kind === 'think') return { effect: 'allow', basis: 'thought' }
    return this.#restriction(general, [kind]) ?? this.#permission(named, kind) ?? this.#preset('other')
  }

  judge(action: Action): void {
    const { rules } = this.#policy
    switch (action.type) {
      case 'run':
        return this.#run(action)
      case 'file':
        return this.#record(this.#file(action, action.kind), action, { file: action })
      case 'fetch': {
        const candidates = [...rules.forHost(action.host), ...rules.general]
        const outcome = this.#restriction(candidates, ['fetch']) ?? this.#permission(candidates, 'fetch')
        return this.#record(outcome ?? this.#preset('fetch'), action, { host: action.host })
      }
      case 'unknown':
        return this.#record(this.#unknown(action), action)
      case 'tool':
        this.#record(this.#tool(), action)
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
