import { type Rule, sameRule } from '../../common/rules.ts'
import type { Settings } from '../../common/settings.ts'
import type { SettingsEdit } from '../settings/index.ts'

const RULES = ['policy', 'rules']

/** Adds those of `rules` that the settings do not have yet. */
export const addRules = ({ policy }: Settings, rules: readonly Rule[]): SettingsEdit[] =>
  rules
    .filter((rule, index) => ![...(policy?.rules ?? []), ...rules.slice(0, index)].some((each) => sameRule(each, rule)))
    .map((value) => ({ path: [...RULES, -1], value }))

/** Changes or removes a rule. It is found by what it says, as a hand edit may have moved it. */
export function replaceRule(
  { policy }: Settings,
  isOld: (rule: Rule) => boolean,
  rule: Rule | undefined,
): SettingsEdit[] {
  const indexes = (policy?.rules ?? []).flatMap((each, index) => (isOld(each) ? [index] : []))
  if (indexes.length === 0 && rule) throw new Error('The rule has been changed or removed in the file meanwhile.')
  return indexes.map((index, nth) => ({ path: [...RULES, index], value: nth === 0 ? rule : undefined })).reverse()
}
