import { resolve } from 'node:path'
import { domainToASCII } from 'node:url'
import { type CommandPattern, parseCommandPattern } from '../../../common/command-pattern.ts'
import type { Rule } from '../../../common/rules.ts'
import { isWithin, withHome } from '../../paths.ts'
import { type Disk } from '../files/disk.ts'
import type { Place } from '../files/place.ts'
import type { Arg } from './actions.ts'
import { argvOf, filingNames, type GenerousMatcher, generousMatcher, plainWord } from './match-command.ts'
import { type Anchors, anchorsOf, basesOf, comparable, parsePathPattern, type PathPattern } from './match-path.ts'

export interface CompiledRule {
  readonly rule: Rule
  readonly command?: CommandPattern & { readonly generously: GenerousMatcher }
  readonly path?: PathPattern
}

/** Who asks, and where. */
export interface Asker extends Pick<Place, 'cwd' | 'project' | 'home'> {
  readonly agent?: string
}

const MAX_HOST = 253
/** Other names for `localhost`. */
const LOOPBACK = /^(127\.0\.0\.1|\[::1\])(?=$|:)/

const compiled = new WeakMap<Rule, CompiledRule>()

function compile(rule: Rule, home: string): CompiledRule {
  let result = compiled.get(rule)
  if (!result) {
    const command = rule.command === undefined ? undefined : parseCommandPattern(rule.command, home)
    // Most rules are never a candidate, so the matcher is made on first use.
    let matcher: GenerousMatcher | undefined
    result = {
      rule,
      command: command && {
        words: command.words,
        open: command.open,
        generously: (actual, hopeful) => (matcher ??= generousMatcher(command))(actual, hopeful),
      },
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
  return isWithin(folder, asker.project) || isWithin(folder, asker.cwd)
}

const hostKey = (host: string): string =>
  host
    .toLowerCase()
    .replace(/[^*.:[\]]*\P{ASCII}[^.:]*/gu, domainToASCII)
    .replace(/\.(?=$|:)/, '')
    .replace(LOOPBACK, 'localhost')

/** Rules filed under a row of names: the folders of a path, the labels of a host, a program and its subcommand. */
class Shelf {
  readonly entries: CompiledRule[] = []
  readonly below = new Map<string, Shelf>()

  file(names: readonly string[], entry: CompiledRule): void {
    const [name, ...rest] = names
    if (name === undefined) return void this.entries.push(entry)
    const shelf = this.below.get(name) ?? new Shelf()
    this.below.set(name, shelf)
    shelf.file(rest, entry)
  }
}

/** The rules that apply to one agent in one folder, filed so that a look-up does not depend on how many there are. */
export class RuleSet {
  /** Every deny and ask rule. */
  readonly restrictive: CompiledRule[]
  /** The rules that name no command, path or host. */
  readonly general: CompiledRule[]
  /** Whether any rule names both a command and a path or host. */
  readonly pairsOperands: boolean
  readonly #asker: Asker
  readonly #anchors: Anchors
  readonly #parent: RuleSet | undefined
  readonly #commands = new Shelf()
  readonly #paths = new Shelf()
  readonly #hosts = new Shelf()
  readonly #restrictedBases: { readonly base: string; readonly entry: CompiledRule }[]

  constructor(rules: readonly Rule[], asker: Asker, disk: Disk, parent?: RuleSet) {
    this.#asker = asker
    this.#anchors = parent ? parent.#anchors : anchorsOf(asker, disk)
    this.#parent = parent
    this.restrictive = [...(parent?.restrictive ?? [])]
    this.pairsOperands =
      Boolean(parent?.pairsOperands) || rules.some(({ command, path, host }) => command && (path ?? host))
    this.general = [...(parent?.general ?? [])]
    this.#restrictedBases = parent ? [...parent.#restrictedBases] : []
    for (const rule of rules) if (appliesTo(rule, asker, disk)) this.#add(compile(rule, asker.home), disk)
  }

  /** These rules and a few more, without filing these again. */
  with(rules: readonly Rule[], disk: Disk): RuleSet {
    return rules.length === 0 ? this : new RuleSet(rules, this.#asker, disk, this)
  }

  #add(entry: CompiledRule, disk: Disk): void {
    const { rule, path, command } = entry
    const generous = rule.effect !== 'allow'
    if (generous) this.restrictive.push(entry)
    if (path) {
      for (const base of basesOf(path, generous, this.#anchors, disk)) {
        this.#paths.file(comparable(base).replace(/\/$/, '').split('/'), entry)
        if (generous) this.#restrictedBases.push({ base, entry })
      }
    } else if (rule.host !== undefined) this.#hosts.file([hostKey(rule.host)], entry)
    else if (command) this.#commands.file(filingNames(command.words), entry)
    else this.general.push(entry)
  }

  /** The command rules that may match. */
  forCommand(words: readonly Arg[]): CompiledRule[] {
    const found = this.#parent?.forCommand(words) ?? []
    found.push(...this.#commands.entries)
    const argv = this.#commands.below.size > 0 ? argvOf(words) : []
    const shelf = this.#commands.below.get(argv[0] ?? '')
    if (!shelf) return found
    found.push(...shelf.entries)
    for (const word of new Set(argv.slice(1).map((each) => plainWord(each ?? ''))))
      found.push(...(shelf.below.get(word)?.entries ?? []))
    return found
  }

  /** The rules whose `path` matches one of these paths. */
  forPaths(paths: readonly (string | undefined)[]): CompiledRule[] {
    const found = this.#parent?.forPaths(paths) ?? []
    if (this.#paths.below.size === 0) return found
    for (const each of paths) {
      if (each === undefined) continue
      const path = comparable(each)
      for (let shelf: Shelf | undefined = this.#paths, start = 0; shelf && start < path.length;) {
        const slash = path.indexOf('/', start)
        const end = slash < 0 ? path.length : slash
        shelf = shelf.below.get(path.slice(start, end))
        start = end + 1
        if (shelf) for (const entry of shelf.entries) if (entry.path?.matches(path.slice(start))) found.push(entry)
      }
    }
    return found
  }

  /** The deny and ask rules for something that exists inside `folder`. */
  below(folder: string, disk: Disk): CompiledRule[] {
    return this.#restrictedBases
      .filter(({ base }) => base !== folder && isWithin(folder, base) && disk.entry(base) !== 'missing')
      .map(({ entry }) => entry)
  }

  /** The deny and ask rules for anything that `folder` may hold, or once have held. */
  reaching(folder: string): CompiledRule[] {
    return this.#restrictedBases
      .filter(({ base, entry }) => isWithin(folder, base) || (entry.path?.glob !== undefined && isWithin(base, folder)))
      .map(({ entry }) => entry)
  }

  /** The rules whose `host` matches. A rule without a port holds for every port. */
  forHost(host: string): CompiledRule[] {
    const found = this.#parent?.forHost(host) ?? []
    if (this.#hosts.below.size === 0) return found
    const [port] = /:\d+$/.exec(host) ?? []
    const name = host.slice(0, port ? -port.length : undefined).replace(LOOPBACK, 'localhost')
    const ports = port ? ['', port] : ['', ':80', ':443']
    const names = [name, '*']
    for (let dot = name.indexOf('.', Math.max(0, name.length - MAX_HOST)); dot >= 0; dot = name.indexOf('.', dot + 1))
      names.push(`*${name.slice(dot)}`)
    for (const key of ports.flatMap((ending) => names.map((each) => each + ending)))
      found.push(...(this.#hosts.below.get(key)?.entries ?? []))
    return found
  }
}
