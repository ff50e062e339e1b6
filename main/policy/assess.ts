import { Effect } from 'effect'
import type { Probe, ToolRequest, Verdict } from '../../common/approvals.ts'
import type { Preset, Rule } from '../../common/rules.ts'
import type { SettingsState } from '../../common/settings.ts'
import type { Reduced } from './engine/actions.ts'
import type { Enclosure } from './engine/enclosure.ts'
import { explain } from './engine/explain.ts'
import { judge } from './engine/judge.ts'
import { propose } from './engine/propose.ts'
import { reduce } from './engine/reduce.ts'
import { type Asker, RuleSet } from './engine/rule-set.ts'
import type { Ruling } from './engine/ruling.ts'
import { Disk } from './files/disk.ts'
import { type Place, placeOf } from './files/place.ts'
import { intendedPreset, type PolicySession } from './preset.ts'
import { isInGit } from './tracked-files.ts'

/** Links that a rule's path goes through are looked at again after this long. */
const FRESH_MS = 60_000
const NO_RULES: readonly Rule[] = []

export interface Circumstances {
  readonly state: Pick<SettingsState, 'settings' | 'policyUnknown'>
  readonly dataFolder: string
  readonly session: PolicySession
  readonly grants?: readonly Rule[]
  /** The sandbox that the session runs in, if any. */
  readonly enclosure?: Enclosure
  /** Rules that are known to cover no file that git tracks. */
  readonly notInGit?: ReadonlySet<Rule>
  /** Its host or tool needs no rule. */
  readonly expected?: boolean
}

export interface Assessment {
  readonly rulings: readonly Ruling[]
  readonly verdict: Verdict
  readonly preset: Preset
  readonly place: Place
  readonly reduced: Reduced
  /** The narrowest rules that together would allow the request in this project. */
  propose(): Rule[]
}

const recent = new WeakMap<readonly Rule[], { readonly until: number; readonly sets: Map<string, RuleSet> }>()

function ruleSetFor(rules: readonly Rule[], asker: Asker, disk: Disk): RuleSet {
  let cache = recent.get(rules)
  if (!cache || cache.until < performance.now())
    recent.set(rules, (cache = { until: performance.now() + FRESH_MS, sets: new Map() }))
  const key = [asker.agent, asker.cwd, asker.project].join('\0')
  let set = cache.sets.get(key)
  if (!set) cache.sets.set(key, (set = new RuleSet(rules, asker, disk)))
  return set
}

const asExpected = (reduced: Reduced): Reduced => ({
  ...reduced,
  actions: reduced.actions.map((action) => ({ ...action, expected: true })),
})

/** The verdict on a request, with its reason. It reads the disk, to follow links and expand globs, and changes nothing. */
export function assess(request: ToolRequest, circumstances: Circumstances): Assessment {
  const { state, dataFolder, session, grants = [], enclosure, notInGit } = circumstances
  const { policy } = state.settings
  const disk = new Disk()
  const place = placeOf(session, dataFolder, disk)
  const intended = intendedPreset(session, state.settings)
  const preset = intended === 'auto' && !enclosure?.confines ? 'edit' : intended
  const rules = ruleSetFor(policy?.rules ?? NO_RULES, { ...place, agent: session.agent }, disk)
  const plain = reduce(request, { place, disk })
  const reduced = circumstances.expected ? asExpected(plain) : plain
  const judgeWith = (added: readonly Rule[]): Ruling[] =>
    judge(reduced, {
      preset,
      disk,
      place,
      enclosure,
      notInGit,
      unsure: state.policyUnknown,
      rules: rules.with([...grants, ...added], disk),
    })
  const rulings = judgeWith([])
  return {
    rulings,
    verdict: explain(rulings, reduced, { cwd: place.cwd, preset }),
    preset,
    place,
    reduced,
    propose: () => propose(reduced, place.cwd, judgeWith).map((rule) => ({ ...rule, project: place.project })),
  }
}

/** The same, after asking git whether it holds what a rule covers, where the verdict depends on that. */
export const assessWithGit = Effect.fnUntraced(function* (request: ToolRequest, circumstances: Circumstances) {
  const notInGit = new Set<Rule>()
  for (;;) {
    const assessment = assess(request, { ...circumstances, notInGit })
    const rule = assessment.rulings.find(({ basis }) => basis === 'tracked')?.rule
    if (!rule || (yield* isInGit(rule, assessment.place))) return assessment
    notInGit.add(rule)
  }
})

/** The request that a bundled agent would make. */
export function requestFor({ type, text }: Probe): ToolRequest {
  if (type === 'command') return { name: 'bash', detail: { kind: 'execute', command: text } }
  if (type === 'fetch') return { name: 'fetch', detail: { kind: 'fetch', url: text } }
  return { name: type === 'read' ? 'read_file' : 'edit', detail: { kind: type, locations: [{ path: text }] } }
}
