export type Measure = 'tokens' | 'cost' | 'workingMs'

/** For each measure, its sum and how many turns reported it. A sum of nothing is null. */
type Sums = Readonly<Record<Measure, number | null> & Record<`${Measure}Turns`, number>>

/** The turns that one agent and model finished in one project and period. */
export interface UsageRow extends Sums {
  /** An index into the periods that were asked for. */
  readonly period: number
  readonly project: string
  readonly agent: string
  readonly model: string | null
  readonly currency: string | null
  readonly turns: number
}
