import { create } from 'zustand'
import type { HistoryFilter } from '../../../common/history.ts'

export const ANY = '*'

export const PERIODS = {
  [ANY]: 'Any time',
  today: 'Today',
  yesterday: 'Yesterday',
  week: 'Last 7 days',
  month: 'Last 30 days',
  custom: 'Between…',
}

export interface Choices {
  readonly query: string
  readonly agent: string
  readonly project: string
  readonly period: keyof typeof PERIODS
  /** As a date field gives them, and both included. */
  readonly firstDay: string
  readonly lastDay: string
  readonly shelf: 'all' | 'pinned' | 'archived'
}

export const NO_FILTER = { agent: ANY, project: ANY, period: ANY, firstDay: '', lastDay: '', shelf: 'all' } as const

/** Kept outside the view, so that coming back from a hit finds the search as it was. */
export const useChoices = create<Choices>(() => ({ query: '', ...NO_FILTER }))

/** Local midnight, `offset` days from the day of `at`. */
export function startOfDay(at: number | string, offset = 0): number {
  const day = new Date(at)
  return new Date(day.getFullYear(), day.getMonth(), day.getDate() + offset).getTime()
}

function spanOf({ period, firstDay, lastDay }: Choices): Pick<HistoryFilter, 'from' | 'to'> {
  const daysAgo = (days: number): number => startOfDay(Date.now(), -days)
  switch (period) {
    case ANY:
      return {}
    case 'today':
      return { from: daysAgo(0) }
    case 'yesterday':
      return { from: daysAgo(1), to: daysAgo(0) }
    case 'week':
      return { from: daysAgo(6) }
    case 'month':
      return { from: daysAgo(29) }
    case 'custom':
      return { from: startOfDay(`${firstDay}T00:00`) || undefined, to: startOfDay(`${lastDay}T00:00`, 1) || undefined }
  }
}

export const filterOf = (choices: Choices): HistoryFilter => ({
  ...(choices.agent !== ANY && { agent: choices.agent }),
  ...(choices.project !== ANY && { project: choices.project }),
  ...(choices.shelf !== 'all' && { [choices.shelf]: true }),
  ...spanOf(choices),
})
