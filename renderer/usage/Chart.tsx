import type { ReactNode } from 'react'
import type { Measure, UsageRow } from '../../common/usage.ts'
import { plural } from '../ui/index.ts'
import type { Period } from './periods.ts'
import { formatAmount, formatTotal, totalOf } from './totals.ts'
import styles from './usage.module.css'

/** The rows of one colour. */
export interface Series {
  readonly color: string
  readonly rows: readonly UsageRow[]
}

interface ChartProps {
  readonly label: string
  readonly periods: readonly Period[]
  readonly series: readonly Series[]
  readonly measure: Measure
}

/** A stacked bar for each period. One with turns that did not report the measure has a hatched cap of no scale. */
export function Chart({ label, periods, series, measure }: ChartProps): ReactNode {
  const all = series.flatMap(({ rows }) => rows)
  const { sums } = totalOf(all, measure)
  // Amounts in different currencies cannot be stacked, so the bars show one.
  const [unit = ''] = [...sums].sort(([, a], [, b]) => b - a)[0] ?? []
  const amountOf = (rows: readonly UsageRow[]): number => totalOf(rows, measure).sums.get(unit) ?? 0
  const within = (rows: readonly UsageRow[], at: number): UsageRow[] => rows.filter(({ period }) => period === at)
  const highest = Math.max(...periods.map((_, at) => amountOf(within(all, at))))
  const named = periods.length > 12 ? 5 : periods.length > 7 ? 2 : 1

  return (
    <div role="img" aria-label={`${label}. The table has the same figures.`} className={styles.chart}>
      <div className={styles.scale}>
        {sums.size === 0 ? 'Not reported' : formatAmount(measure, highest, unit)}
        {sums.size > 1 && ` · ${unit} only`}
      </div>
      <div className={styles.bars}>
        {periods.map(({ from, name }, at) => {
          const rows = within(all, at)
          const total = totalOf(rows, measure)
          const missing = total.unreported > 0 ? `\nNot reported for ${plural(total.unreported, 'turn')}` : ''
          const figure = rows.length === 0 ? 'No turns' : formatTotal(measure, total)
          return (
            <div key={from} className={styles.bar} data-tooltip={`${name}: ${figure}${missing}`}>
              {series.map(({ color, rows: own }, place) => {
                const amount = amountOf(within(own, at))
                return (
                  amount > 0 && (
                    <div key={place} style={{ height: `${(amount / highest) * 100}%`, background: color }} />
                  )
                )
              })}
              {missing && <div className={styles.unknown} />}
              {(periods.length - 1 - at) % named === 0 && <span className={styles.tick}>{name}</span>}
            </div>
          )
        })}
      </div>
    </div>
  )
}
