import { useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import { call, type Payload } from '../connection/index.ts'

export type Trial = { readonly state: 'running' } | { readonly state: 'passed' | 'failed'; readonly message: string }

/** Tests a model. The outcome is forgotten when the model changes, since it says nothing of the new one. */
export function useTrial(draft: Payload<'models.test'>): [Trial | undefined, () => void] {
  const subject = JSON.stringify(draft)
  const [latest, setLatest] = useState<{ readonly subject: string; readonly trial: Trial }>()

  function run(): void {
    const started = { subject, trial: { state: 'running' } } as const
    const settle = (trial: Trial): void => setLatest((current) => (current === started ? { subject, trial } : current))
    setLatest(started)
    call('models.test', draft).then(
      (answer) => settle({ state: 'passed', message: answer ? `It works. It said: ${answer}` : 'It works.' }),
      (error) => settle({ state: 'failed', message: messageOf(error) }),
    )
  }

  return [latest?.subject === subject ? latest.trial : undefined, run]
}
