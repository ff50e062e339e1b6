import type { Rule, RuleEffect } from '../../../common/rules.ts'
import type { Action, FileRef } from './actions.ts'

/** How one action, or one file or host that it names, was judged. */
export interface Ruling {
  readonly effect: RuleEffect
  /** `holds` and `tracked`: a folder, or git, holds what the rule is about. `ceiling`: read-only overrules the rule. */
  readonly basis:
    | 'rule'
    | 'preset'
    | 'protected'
    | 'unknown'
    | 'holds'
    | 'tracked'
    | 'ceiling'
    | 'unsure'
    | 'thought'
    | 'expected'
  readonly action: Action
  readonly rule?: Rule
  readonly file?: FileRef
  readonly host?: string
}

export type Outcome = Pick<Ruling, 'effect' | 'basis' | 'rule'>

const SEVERITY = { allow: 0, ask: 1, deny: 2 }

/** Deny, then ask, then allow. Of equals, one that a rule decided, and then one about a protected file. */
export function strictest<T extends Outcome>(outcomes: readonly T[]): T | undefined {
  const weight = ({ effect, rule, basis }: T): number =>
    SEVERITY[effect] * 3 + (rule ? 2 : Number(basis === 'protected'))
  return outcomes.reduce<T | undefined>((best, next) => (best && weight(best) >= weight(next) ? best : next), undefined)
}
