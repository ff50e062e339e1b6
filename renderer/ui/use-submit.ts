import { useState } from 'react'
import { messageOf } from '../../common/errors.ts'

interface Submission {
  readonly busy: boolean
  /** Why the latest attempt failed. */
  readonly error?: string
  readonly submit: () => void
  /** For when the input that failed has been changed. */
  readonly clearError: () => void
}

/** An action that runs one at a time and may fail. */
export function useSubmit(action: () => Promise<unknown>, onError?: (error: unknown) => void): Submission {
  const [state, setState] = useState<Pick<Submission, 'busy' | 'error'>>({ busy: false })
  function submit(): void {
    if (state.busy) return
    setState({ busy: true })
    action().then(
      () => setState({ busy: false }),
      (error: unknown) => {
        setState({ busy: false, error: messageOf(error) })
        onError?.(error)
      },
    )
  }
  return { ...state, submit, clearError: () => setState(({ busy }) => ({ busy })) }
}
