import { homedir } from 'node:os'
import { Effect, Stream } from 'effect'
import type { Preview, Suggestion } from '../../../common/approvals.ts'
import { WeftError } from '../../../common/errors.ts'
import { type Rule, type RuleEffect, sameRule } from '../../../common/rules.ts'
import type { Database } from '../../storage/database.ts'
import type { Reduced } from '../engine/actions.ts'
import { denyRuleFor } from '../engine/deny-rule.ts'
import { usualEnclosure } from '../engine/enclosure.ts'
import { judge } from '../engine/judge.ts'
import { blanketWarning, propose } from '../engine/propose.ts'
import { RuleSet } from '../engine/rule-set.ts'
import { type Ruling, strictest } from '../engine/ruling.ts'
import { Disk } from '../files/disk.ts'
import { inSlices, type Occasion, type PastRequest, reducedOf, selectEntries, selectPast } from './rows.ts'

const SHOWN_CHANGES = 50
const RECENT_ANSWERS = 300
const APPROVALS_TO_SUGGEST = 3

type PastJudge = (occasion: Occasion, request: Reduced, added?: readonly Rule[]) => Ruling[]

/** Judges logged requests by `rules`, each with the agent, folder and preset that it had. */
function pastJudge(rules: readonly Rule[]): PastJudge {
  const disk = new Disk()
  const home = disk.resolve('', homedir())
  const confined = usualEnclosure(disk)
  const sets = new Map<string, RuleSet>()
  const byOccasion = new WeakMap<Occasion, RuleSet>()
  return (occasion, request, added = []) => {
    let set = byOccasion.get(occasion)
    if (!set) {
      const key = `${occasion.agent}\0${occasion.cwd}`
      set = sets.get(key) ?? new RuleSet(rules, { ...occasion, home }, disk)
      sets.set(key, set)
      byOccasion.set(occasion, set)
    }
    const { preset, cwd, project } = occasion
    const enclosure = preset === 'auto' ? confined : undefined
    return judge(request, { preset, disk, place: { cwd, project, home }, enclosure, rules: set.with(added, disk) })
  }
}

const effectOf = (rulings: readonly Ruling[]): RuleEffect => strictest(rulings)?.effect ?? 'ask'

/** Gives the verdict that a past request would have had because of the `added` rules, where that is not the one it got. */
function changeFinder(
  rules: readonly Rule[],
  added: readonly Rule[],
  replaces?: Rule,
): (past: PastRequest) => RuleEffect | undefined {
  const alone = pastJudge(replaces ? [...added, replaces] : added)
  const after = pastJudge([...added, ...rules.filter((each) => !(replaces && sameRule(each, replaces)))])
  const before = pastJudge(rules)
  /** Whether the new rules alone account for this verdict. */
  const givenByAll = (effect: RuleEffect): boolean => !replaces && added.every((rule) => rule.effect === effect)
  return (past) => {
    if (givenByAll(past.occasion.effect)) return undefined
    const request = reducedOf(past)
    // Most requests have nothing to do with the rule, and need not be judged by all the others.
    const touched = alone(past.occasion, request).filter((ruling) => ruling.rule)
    if (touched.length === 0) return undefined
    const denies = touched.some(
      (ruling) => ruling.rule !== replaces && ruling.rule?.effect === 'deny' && ruling.effect === 'deny',
    )
    const effect = denies ? 'deny' : effectOf(after(past.occasion, request))
    if (effect === past.occasion.effect) return undefined
    return givenByAll(effect) || effect !== effectOf(before(past.occasion, request)) ? effect : undefined
  }
}

/** The logged requests that would have been decided differently with `added` among the `rules`, and without `replaces`. */
export const preview = Effect.fnUntraced(function* (
  database: Database['Service'],
  rules: readonly Rule[],
  added: readonly Rule[],
  replaces?: Rule,
): Effect.fn.Return<Preview, WeftError> {
  const changeOf = changeFinder(rules, added, replaces)
  const counts = { allow: 0, ask: 0, deny: 0 }
  const latest = new Map<number, RuleEffect>()
  let examined = 0

  const slices = inSlices(
    database,
    (sql, first, last) => selectPast(sql, 'WHERE id BETWEEN ? AND ? ORDER BY id DESC', first, last),
    1000,
  )
  yield* Stream.runForEach(slices, (rows) =>
    Effect.sync(() => {
      examined += rows.length
      for (const past of rows) {
        const effect = changeOf(past)
        if (!effect) continue
        counts[effect]++
        if (latest.size < SHOWN_CHANGES) latest.set(past.id, effect)
      }
    }),
  )
  const changes = yield* database.read((sql) =>
    [...latest].flatMap(([id, effect]) => selectEntries(sql, 'id = ?', id).map((entry) => ({ entry, effect }))),
  )
  return { warning: added.map(blanketWarning).find(Boolean), examined, counts, changes }
})

/** Rules for what the user keeps approving, and has never rejected. */
export const suggestions = Effect.fnUntraced(function* (
  database: Database['Service'],
  rules: readonly Rule[],
): Effect.fn.Return<Suggestion[], WeftError> {
  const answered = yield* database.read((sql) =>
    selectPast(sql, "WHERE decided_by = 'user' ORDER BY id DESC LIMIT ?", RECENT_ANSWERS),
  )
  const rejudge = pastJudge(rules)
  const tally = new Map<string, Suggestion>()
  for (const past of answered) {
    const request = reducedOf(past)
    for (const proposed of propose(request, past.occasion.cwd, (added) => rejudge(past.occasion, request, added))) {
      const rule = { ...proposed, project: past.occasion.project }
      const key = JSON.stringify(rule)
      tally.set(key, {
        rule,
        approvals: (tally.get(key)?.approvals ?? 0) + (past.occasion.outcome === 'allowed' ? 1 : -Infinity),
      })
    }
  }
  return [...tally.values()]
    .filter(({ approvals }) => approvals >= APPROVALS_TO_SUGGEST)
    .sort((a, b) => b.approvals - a.approvals)
})

/** A rule that would have denied a logged request. */
export const denyRule = Effect.fnUntraced(function* (
  database: Database['Service'],
  rules: readonly Rule[],
  entryId: number,
): Effect.fn.Return<Rule, WeftError> {
  const [past] = yield* database.read((sql) => selectPast(sql, 'WHERE id = ?', entryId))
  if (!past) return yield* new WeftError({ message: 'That entry is no longer in the audit log.' })
  const request = reducedOf(past)
  const rulings = pastJudge(rules)({ ...past.occasion, preset: 'ask' }, request)
  const rule = denyRuleFor(request, rulings, past.occasion.cwd, (candidate) =>
    pastJudge([candidate])({ ...past.occasion, preset: 'full' }, request),
  )
  return rule ?? { effect: 'deny', tool: past.occasion.tool, agent: past.occasion.agent }
})
