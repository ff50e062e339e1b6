import type { ReactNode } from 'react'
import { Banner } from '../ui/index.ts'
import type { Trial } from './use-trial.ts'

export function TrialResult({ trial }: { readonly trial: Trial | undefined }): ReactNode {
  if (!trial || trial.state === 'running') return null
  // The message is worded for a transcript, and points to the page that the user is already on.
  const message = trial.message.replaceAll(' in Settings → Models', '')
  return <Banner tone={trial.state === 'passed' ? 'success' : 'danger'}>{message}</Banner>
}
