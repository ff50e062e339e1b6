import { resolve } from 'node:path'
import { domainToASCII } from 'node:url'
import { type CommandPattern, parseCommandPattern } from '../../../common/command-pattern.ts'
import type { Rule } from '../../../common/rules.ts'
import { type Disk, isInside } from '../files/disk.ts'
import { withHome } from '../files/locate.ts'
import type { Place } from '../files/place.ts'
import type { Arg } from './actions.ts'
import { generousMatcher, programKey } from './match-command.ts'
import { basesOf, comparable, parsePathPattern, type PathPattern } from './match-path.ts'

export interface CompiledRule {
  readonly rule: Rule
  readonly command?: CommandPattern & { readonly generously: ReturnType<typeof generousMatcher> }
  readonly path?: PathPattern
}

/** Who asks, and where. */
export interface Asker extends Pick<Place, 'cwd' | 'project' | 'home'> {
  readonly agent?: string
}

const compiled = new WeakMap<Rule, CompiledRule>()

function compile(rule: Rule): CompiledRule {
  let result = compiled.get(rule)
  if (!result) {
    const command = rule.command === undefined ? undefined : parseCommandPattern(rule.command)
    result = {
      rule,
      command: command && { ...command, generously: generousMatcher(command) },
      path: rule.path === undefined ? undefined : parsePathPattern(rule.path, rule.effect !== 'allow'),
    }
    compiled.set(rule, result)
  }
  return result
}

export function appliesTo({ agent, project }: Rule, asker: Asker, disk: Disk): boolean {
  if (agent !== undefined && agent !== asker.agent) return false
  if (project === undefined) return true
  const folder = disk.resolve('', resolve(withHome(project, asker.home)))
  return isInside(folder, asker.project) || isInside(folder, asker.cwd)
}

const hostKey = (host: string): string =>
  host
    .toLowerCase()
    .replace(/[^*.:[\]]*\P{ASCII}[^.:]*/gu, domainToASCII)
    .replace(/\.(?=$|:)/, '')

const NONE: readonly CompiledRule[] = []

/** The rules that apply to one agent in one folder, filed so that a look-up does not depend on how many there are. */
export class RuleSet {
  /** Every deny and ask rule. */
  readonly restrictive: CompiledRule[]
  /** The rules that name no command, path or host. */
  readonly general: CompiledRule[]
  readonly #asker: Asker
  readonly #parent: RuleSet | undefined
  /** By `program:`, `folder:` or `host:` and its name. */
  readonly #filed = new Map<string, CompiledRule[]>()
  readonly #restrictedBases: { readonly base: string; readonly entry: CompiledRule }[]

  constructor(rules: readonly Rule[], asker: Asker, disk: Disk, parent?: RuleSet) {
    this.#asker = asker
    this.#parent = parent
    this.restrictive = [...(parent?.restrictive ?? [])]
    this.general = [...(parent?.general ?? [])]
    this.#restrictedBases = parent ? [...parent.#restrictedBases] : []
    for (const rule of rules) if (appliesTo(rule, asker, disk)) this.#add(compile(rule), disk)
  }

  /** These rules and a few more, without filing these again. */
  with(rules: readonly Rule[], disk: Disk): RuleSet {
    return rules.length === 0 ? this : new RuleSet(rules, this.#asker, disk, this)
  }

  #add(entry: CompiledRule, disk: Disk): void {
    const { rule, path, command } = entry
    const generous = rule.effect !== 'allow'
    const file = (key: string): unknown => this.#filed.get(key)?.push(entry) ?? this.#filed.set(key, [entry])
    if (generous) this.restrictive.push(entry)
    if (path) {
      for (const base of basesOf(path, generous, this.#asker, disk)) {
        file(`folder:${comparable(base).replace(/\/$/, '')}`)
        if (generous) this.#restrictedBases.push({ base, entry })
      }
    } else if (rule.host !== undefined) file(`host:${hostKey(rule.host)}`)
    else if (command) file(`program:${programKey(command.words) ?? '*'}`)
    else this.general.push(entry)
  }

  #under(key: string): readonly CompiledRule[] {
    const own = this.#filed.get(key) ?? NONE
    return this.#parent ? [...this.#parent.#under(key), ...own] : own
  }

  /** The command rules that may match. */
  forCommand(words: readonly Arg[]): readonly CompiledRule[] {
    return [...this.#under(`program:${programKey(words) ?? ''}`), ...this.#under('program:*')]
  }

  /** The rules whose `path` matches one of these paths. */
  forPaths(paths: readonly (string | undefined)[]): readonly CompiledRule[] {
    const found: CompiledRule[] = []
    for (const each of paths) {
      if (each === undefined) continue
      const path = each === '/' ? '' : comparable(each)
      for (let end = path.length; end >= 0; end = end === 0 ? -1 : path.lastIndexOf('/', end - 1))
        for (const entry of this.#under(`folder:${path.slice(0, end)}`))
          if (entry.path?.matches(path.slice(end + 1))) found.push(entry)
    }
    return found
  }

  /** The deny and ask rules for something that exists inside `folder`. */
  below(folder: string, disk: Disk): CompiledRule[] {
    return this.#restrictedBases
      .filter(({ base }) => base !== folder && isInside(folder, base) && disk.entry(base) !== 'missing')
      .map(({ entry }) => entry)
  }

  /** The rules whose `host` matches. A rule without a port holds for every port. */
  forHost(host: string): readonly CompiledRule[] {
    const name = host.replace(/:\d+$/, '')
    const port = host.slice(name.length)
    const labels = name.split('.').slice(-20)
    const names = [name, ...labels.map((_, index) => ['*', ...labels.slice(index + 1)].join('.'))]
    return names.flatMap((each) => (port ? [each, each + port] : each)).flatMap((key) => this.#under(`host:${key}`))
  }
}
