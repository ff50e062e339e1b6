import { useMemo } from 'react'
import type { UsageRow } from '../../common/usage.ts'
import { useCall, useFeed } from '../connection/index.ts'
import type { Period } from './periods.ts'

const boundsOf = (periods: readonly Period[]): [number, number][] => periods.map(({ from, to }) => [from, to])

/** Past periods are read once. Only the present one is followed, as turns end. */
export function useUsage(periods: readonly Period[]): { rows?: readonly UsageRow[]; error?: Error } {
  const past = useCall('history.usage', { periods: boundsOf(periods.slice(0, -1)) })
  const present = useFeed('history.watchUsage', { periods: boundsOf(periods.slice(-1)) })
  const [earlier, latest, period] = [past.loading ? undefined : past.value, present.value, periods.length - 1]
  const rows = useMemo(
    () => earlier && latest && [...earlier, ...latest.map((row) => ({ ...row, period }))],
    [earlier, latest, period],
  )
  return { rows, error: past.error ?? present.error }
}
