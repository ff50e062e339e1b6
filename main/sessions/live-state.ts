import type { Activity, Question, SessionState } from '../../common/sessions.ts'

interface Facts extends Pick<SessionState, 'account' | 'looseMode' | 'silentSince' | 'problem'> {
  readonly phase: Exclude<Activity, 'waiting'>
  /** How many of the agent's requests wait for the user. */
  readonly waiting: number
  readonly questions: readonly Question[]
}

export const AT_REST: Facts = { phase: 'idle', waiting: 0, questions: [] }

export const activityOf = ({ phase, waiting, questions }: Facts): Activity =>
  phase !== 'stopping' && waiting + questions.length > 0 ? 'waiting' : phase

/** What is true of a session only while this process runs. */
export class LiveState {
  #now = AT_REST
  readonly #onChange: () => void

  constructor(onChange: () => void) {
    this.#onChange = onChange
  }

  get now(): Facts {
    return this.#now
  }

  set(change: Partial<Facts>): void {
    if (Object.entries(change).every(([name, value]) => this.#now[name as keyof Facts] === value)) return
    this.#now = { ...this.#now, ...change }
    this.#onChange()
  }
}
