// Imported ahead of the agents, it lets their pauses end at once, such as those before a request is tried again.
import { beforeEach, vi } from 'vitest'

const pauses = vi.hoisted((): number[] => [])

vi.mock(import('node:timers/promises'), async (original) => {
  const timers = await original()
  const setTimeout: typeof timers.setTimeout = (ms = 0, value, options) => {
    // A timer that does not keep the process alive is a time limit, and no pause.
    if (options?.ref === false) return timers.setTimeout(ms, value, options)
    pauses.push(ms)
    return timers.setTimeout(0, value, options)
  }
  return { ...timers, setTimeout }
})

beforeEach(() => void (pauses.length = 0))

/** How long each pause of the current test would have lasted. */
export const skippedPauses = () => pauses
