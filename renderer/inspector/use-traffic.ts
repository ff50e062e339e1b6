import { useEffect, useState } from 'react'
import type { TrafficLine } from '../../common/agents.ts'
import type { WeftError } from '../../common/errors.ts'
import { subscribe } from '../connection/index.ts'

interface Traffic {
  readonly lines?: readonly TrafficLine[]
  readonly error?: WeftError
}

/** The lines that main still keeps for a session's agent. */
export function useTraffic(sessionId: string): Traffic {
  const [traffic, setTraffic] = useState<Traffic>({})
  useEffect(
    () =>
      subscribe('agents.traffic', () => ({ sessionId }), {
        onError: (error) => setTraffic({ error }),
        // After a lost connection the feed starts again from its first line.
        onValue: ({ first, lines: added }) =>
          setTraffic(({ lines = [] }) => ({
            lines: [...lines.filter(({ seq }) => seq >= first && seq < (added[0]?.seq ?? Infinity)), ...added],
          })),
      }),
    [sessionId],
  )
  return traffic
}
