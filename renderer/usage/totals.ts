import type { Measure, UsageRow } from '../../common/usage.ts'
import { formatCost, formatDuration, formatTokens } from '../ui/format.ts'

export interface Total {
  /** By currency for cost, which is never converted. Other measures have the one key ''. It is empty when unknown. */
  readonly sums: ReadonlyMap<string, number>
  /** How many turns did not report the measure. */
  readonly unreported: number
}

export const turnsIn = (rows: readonly UsageRow[]): number => rows.reduce((sum, { turns }) => sum + turns, 0)

export function totalOf(rows: readonly UsageRow[], measure: Measure): Total {
  const sums = new Map<string, number>()
  let unreported = 0
  for (const row of rows) {
    const [value, unit] = [row[measure], measure === 'cost' ? (row.currency ?? '') : '']
    if (value !== null) sums.set(unit, (sums.get(unit) ?? 0) + value)
    unreported += row.turns - row[`${measure}Turns`]
  }
  return { sums, unreported }
}

export function formatAmount(measure: Measure, amount: number, currency: string): string {
  if (measure === 'cost') return formatCost({ amount, currency })
  return measure === 'tokens' ? formatTokens(amount) : formatDuration(amount)
}

/** "Unknown", "12K", or "≥ 12K" when only some turns reported it. */
export function formatTotal(measure: Measure, { sums, unreported }: Total): string {
  if (sums.size === 0) return 'Unknown'
  const amounts = Array.from(sums, ([currency, amount]) => formatAmount(measure, amount, currency))
  return (unreported > 0 ? '≥ ' : '') + amounts.join(' + ')
}
