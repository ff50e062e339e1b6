import { homedir } from 'node:os'
import { Effect, Stream } from 'effect'
import type { Preview, Suggestion } from '../../../common/approvals.ts'
import { WeftError } from '../../../common/errors.ts'
import { type Rule, type RuleEffect, sameRule } from '../../../common/rules.ts'
import type { Database } from '../../storage/database.ts'
import type { Reduced } from '../engine/actions.ts'
import { judge, type Ruling, strictest } from '../engine/judge.ts'
import { blanketWarning, propose, ruleFor } from '../engine/propose.ts'
import { RuleSet } from '../engine/rule-set.ts'
import { Disk } from '../files/disk.ts'
import { inSlices, type PastRequest, reducedOf, selectEntries, selectPast } from './rows.ts'

const SHOWN_CHANGES = 50
const RECENT_ANSWERS = 300
const APPROVALS_TO_SUGGEST = 3

type PastJudge = (past: PastRequest, request: Reduced, added?: readonly Rule[]) => Ruling[]

/** Judges logged requests by `rules`, each with the agent, folder and preset that it had. */
function pastJudge(rules: readonly Rule[]): PastJudge {
  const disk = new Disk()
  const home = disk.resolve('', homedir())
  const sets = new Map<string, RuleSet>()
  return ({ agent, cwd, project, preset }, request, added = []) => {
    const key = `${agent}\0${cwd}`
    let set = sets.get(key)
    if (!set) sets.set(key, (set = new RuleSet(rules, { agent, cwd, project, home }, disk)))
    return judge(request, { preset, disk, rules: set.with(added, disk) })
  }
}

const effectOf = (rulings: readonly Ruling[]): RuleEffect => strictest(rulings)?.effect ?? 'ask'

/** The logged requests that `rule` would have decided differently, when it is added to `rules` or replaces one. */
export const preview = Effect.fnUntraced(function* (
  database: Database['Service'],
  rules: readonly Rule[],
  rule: Rule,
  replaces?: Rule,
): Effect.fn.Return<Preview, WeftError> {
  const before = pastJudge(rules)
  const after = pastJudge([...rules.filter((each) => !(replaces && sameRule(each, replaces))), rule])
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
        const request = reducedOf(past)
        const effect = effectOf(after(past, request))
        if (effect === past.effect || effect === effectOf(before(past, request))) continue
        counts[effect]++
        if (latest.size < SHOWN_CHANGES) latest.set(past.id, effect)
      }
    }),
  )
  const changes = yield* database.read((sql) =>
    [...latest].flatMap(([id, effect]) => selectEntries(sql, 'id = ?', id).map((entry) => ({ entry, effect }))),
  )
  return { warning: blanketWarning(rule), examined, counts, changes }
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
    for (const proposed of propose(request, past.cwd, (added) => rejudge(past, request, added))) {
      const rule = { ...proposed, project: past.project }
      const key = JSON.stringify(rule)
      tally.set(key, {
        rule,
        approvals: (tally.get(key)?.approvals ?? 0) + (past.outcome === 'allowed' ? 1 : -Infinity),
      })
    }
  }
  return [...tally.values()]
    .filter(({ approvals }) => approvals >= APPROVALS_TO_SUGGEST)
    .sort((a, b) => b.approvals - a.approvals)
})

/** A rule that would have denied a logged request: one for the part of it that needed approval, if any did. */
export const denyRule = Effect.fnUntraced(function* (
  database: Database['Service'],
  rules: readonly Rule[],
  entryId: number,
): Effect.fn.Return<Rule, WeftError> {
  const [past] = yield* database.read((sql) => selectPast(sql, 'WHERE id = ?', entryId))
  if (!past) return yield* new WeftError({ message: 'That entry is no longer in the audit log.' })
  const request = reducedOf(past)
  const rulings = pastJudge(rules)({ ...past, preset: 'ask' }, request)
  const weight = ({ effect, action }: Ruling): number =>
    Number(effect !== 'allow') * 4 + Number(!('readsOnly' in action)) * 2 + Number('within' in action)
  const [rule] = rulings
    .toSorted((a, b) => weight(b) - weight(a))
    .flatMap((ruling) => ruleFor(ruling, request, past.cwd, 'deny') ?? [])
  return rule ?? { effect: 'deny', tool: past.tool, agent: past.agent }
})
