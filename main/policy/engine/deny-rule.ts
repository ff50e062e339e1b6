import { type Rule, ruleProblem } from '../../../common/rules.ts'
import { isWithin } from '../../paths.ts'
import type { Action, Reduced } from './actions.ts'
import type { Ruling } from './ruling.ts'
import { argvOf } from './match-command.ts'
import { ruleFor } from './propose.ts'

const HARMFUL_PROGRAM =
  /^(rm|rmdir|dd|shred|mkfs.*|chmod|chown|kill|pkill|killall|curl|wget|ssh|scp|rsync|nc|sudo|doas)$/
const HARMFUL_WORD =
  /^(push|reset|clean|publish|deploy|release|apply|delete|destroy|drop|prune|uninstall|rm|--force|--hard)$/

function doesHarm(action: Action): boolean {
  if (action.type !== 'run') return false
  const [program, ...args] = argvOf(action.words)
  return (
    HARMFUL_PROGRAM.test(program ?? '') || (!action.readsOnly && args.some((word) => HARMFUL_WORD.test(word ?? '')))
  )
}

/** How likely it is that this is the part of a request that the user minds. */
function weightOf({ effect, basis, action, file }: Ruling): number {
  const stopped = effect !== 'allow' && (basis === 'rule' || basis === 'protected')
  // A command's other arguments are only where it happened to work.
  const incidental = file !== undefined && action.type === 'run' && !stopped && !action.readsOnly
  const reasons = [
    stopped,
    !incidental,
    doesHarm(action),
    effect !== 'allow',
    !('readsOnly' in action),
    file !== undefined,
    'within' in action,
  ]
  return reasons.reduce((weight, holds) => weight * 2 + Number(holds), 0)
}

/**
 * A rule that denies a request, and is about its most harmful part. Of equals that is the last, as a line prepares
 * before it acts. `judgeBy` judges the request by that rule alone.
 */
export function denyRuleFor(
  request: Reduced,
  rulings: readonly Ruling[],
  cwd: string,
  judgeBy: (rule: Rule) => readonly Ruling[],
): Rule | undefined {
  return rulings
    .filter(({ file }) => !(file && isWithin(file.path, cwd)))
    .reverse()
    .sort((a, b) => weightOf(b) - weightOf(a))
    .values()
    .map((ruling) => ruleFor(ruling, request, cwd, 'deny'))
    .find((rule) => rule && !ruleProblem(rule) && judgeBy(rule).some(({ effect }) => effect === 'deny'))
}
