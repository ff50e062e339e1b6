import type { ReactNode } from 'react'
import { Banner } from '../ui/index.ts'
import type { Trial } from './use-trial.ts'

export function TrialResult({ trial }: { readonly trial: Trial | undefined }): ReactNode {
  if (!trial || trial.state === 'running') return null
  // The message is written for a session, from where the way here has to be told.
  const message = trial.message.replaceAll(' in Settings → Models', '')
  return <Banner tone={trial.state === 'passed' ? 'success' : 'danger'}>{message}</Banner>
}
