import { ChartColumn } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import type { Measure, UsageRow } from '../../common/usage.ts'
import { useAgentNames } from '../agents/index.ts'
import { shortPath } from '../app/index.ts'
import { Banner, EmptyState, Page, plural, Segmented, Spinner } from '../ui/index.ts'
import { Chart } from './Chart.tsx'
import { type Period, periodsOf, type Range, RANGES } from './periods.ts'
import { formatTotal, totalOf, turnsIn } from './totals.ts'
import styles from './usage.module.css'
import { useUsage } from './use-usage.ts'

const MEASURES = [
  { value: 'tokens', label: 'Tokens' },
  { value: 'cost', label: 'Cost' },
  { value: 'workingMs', label: 'Working time' },
] as const

type Grouping = 'period' | 'project' | 'agent' | 'model'

/** Further groups share the last colour. */
const COLORS = [0, 2, 1, 5, 6, 8, 7].map((number) => `var(--agent-${number})`)

function Figures({ rows }: { readonly rows: readonly UsageRow[] }): ReactNode {
  return (
    <>
      <td>{turnsIn(rows).toLocaleString('en')}</td>
      {MEASURES.map(({ value: measure }) => {
        const total = totalOf(rows, measure)
        const note = total.unreported > 0 ? `Not reported for ${plural(total.unreported, 'turn')}` : undefined
        return (
          <td key={measure} data-unknown={total.sums.size === 0 || undefined} data-tooltip={note}>
            {formatTotal(measure, total)}
          </td>
        )
      })}
    </>
  )
}

interface ReportProps {
  readonly rows: readonly UsageRow[]
  readonly periods: readonly Period[]
  readonly unit: string
}

function Report({ rows, periods, unit }: ReportProps): ReactNode {
  const [measure, setMeasure] = useState<Measure>('tokens')
  const [grouping, setGrouping] = useState<Grouping>('agent')
  const agentName = useAgentNames()
  const groupings = [
    { value: 'period', label: unit },
    { value: 'project', label: 'Project' },
    { value: 'agent', label: 'Agent' },
    { value: 'model', label: 'Model' },
  ] as const
  const nameOf = {
    period: ({ period }: UsageRow) => periods[period]?.name,
    project: ({ project }: UsageRow) => shortPath(project),
    agent: ({ agent }: UsageRow) => agentName(agent),
    model: ({ model }: UsageRow) => model ?? 'Unknown model',
  }[grouping]

  // The order does not depend on the measure, so a group keeps its colour.
  const byTime = grouping === 'period'
  const groups = [...Map.groupBy(rows, (row) => row[grouping]).values()]
    .sort((a, b) => (byTime ? (b[0]?.period ?? 0) - (a[0]?.period ?? 0) : turnsIn(b) - turnsIn(a)))
    .map((own, place) => ({
      name: own[0] && nameOf(own[0]),
      rows: own,
      color: COLORS[byTime ? 0 : Math.min(place, COLORS.length - 1)] ?? '',
    }))
  const measureName = MEASURES.find(({ value }) => value === measure)?.label

  return (
    <>
      <div className={styles.choices}>
        <Segmented label="Measure" value={measure} options={MEASURES} onChange={setMeasure} />
        <Segmented label="Group by" value={grouping} options={groupings} onChange={setGrouping} />
      </div>
      <Chart label={`${measureName} by ${unit.toLowerCase()}`} periods={periods} series={groups} measure={measure} />
      <table className={styles.table} aria-label="Usage">
        <thead>
          <tr>
            <th scope="col">{groupings.find(({ value }) => value === grouping)?.label}</th>
            {['Turns', ...MEASURES.map(({ label }) => label)].map((label) => (
              <th key={label} scope="col">
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {groups.map(({ name, color, rows: own }, place) => (
            <tr key={place}>
              <th scope="row">
                {!byTime && <span className={styles.swatch} style={{ background: color }} />}
                {name}
              </th>
              <Figures rows={own} />
            </tr>
          ))}
        </tbody>
        <tfoot>
          <tr>
            <th scope="row">Total</th>
            <Figures rows={rows} />
          </tr>
        </tfoot>
      </table>
      {MEASURES.some(({ value }) => totalOf(rows, value).unreported > 0) && (
        <p className={styles.note}>
          <span className={styles.unknown} /> Hatching and ≥ mean that some turns are missing, since not every agent
          reports tokens and cost.
        </p>
      )}
    </>
  )
}

export default function UsageView(): ReactNode {
  const [range, setRange] = useState<Range>('month')
  const periods = useMemo(() => periodsOf(range), [range])
  const { rows, error } = useUsage(periods)
  // What is on screen stays until the next range has come, so that the page keeps its choices and does not blink.
  const [shown, setShown] = useState({ rows, periods, range })
  if (rows && rows !== shown.rows) setShown({ rows, periods, range })

  return (
    <Page title="Usage" actions={<Segmented label="Range" value={range} options={RANGES} onChange={setRange} />}>
      {error ? (
        <Banner tone="danger">{error.message}</Banner>
      ) : !shown.rows ? (
        <EmptyState title={<Spinner label="Adding up the turns" />} />
      ) : shown.rows.length === 0 ? (
        <EmptyState
          icon={ChartColumn}
          title="No turns in this time"
          description="Each turn's tokens, cost and working time are added here when it ends."
        />
      ) : (
        <div className={styles.report}>
          <Report rows={shown.rows} periods={shown.periods} unit={shown.range === 'year' ? 'Month' : 'Day'} />
        </div>
      )}
    </Page>
  )
}
