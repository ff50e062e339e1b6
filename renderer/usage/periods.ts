export const RANGES = [
  { value: 'week', label: '7 days' },
  { value: 'month', label: '30 days' },
  { value: 'year', label: '12 months' },
] as const
export type Range = (typeof RANGES)[number]['value']

export interface Period {
  readonly from: number
  readonly to: number
  readonly name: string
}

/** The days or months of a range, in local time, the present one last. */
export function periodsOf(range: Range, now = new Date()): Period[] {
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()]
  const startOf = (ago: number): number =>
    (range === 'year' ? new Date(year, month - ago) : new Date(year, month, day - ago)).getTime()
  const format = new Intl.DateTimeFormat(undefined, { month: 'short', [range === 'year' ? 'year' : 'day']: 'numeric' })
  const count = { week: 7, month: 30, year: 12 }[range]
  return Array.from({ length: count }, (_, at) => {
    const ago = count - 1 - at
    return { from: startOf(ago), to: startOf(ago - 1), name: format.format(startOf(ago)) }
  })
}
