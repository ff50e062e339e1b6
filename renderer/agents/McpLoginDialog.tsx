import { type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import type { WeftError } from '../../common/errors.ts'
import { subscribe } from '../connection/index.ts'
import { Button, Dialog, toast } from '../ui/index.ts'
import { Waiting } from './Waiting.tsx'

interface McpLoginDialogProps {
  readonly server: string
  readonly onLoggedIn: () => void
  readonly onClose: () => void
}

export function McpLoginDialog({ server, onLoggedIn, onClose }: McpLoginDialogProps): ReactNode {
  const [page, setPage] = useState<string>()
  const [error, setError] = useState<WeftError>()
  const finish = useEffectEvent(() => {
    toast(`Logged in to ${server}`, { tone: 'success' })
    onLoggedIn()
    onClose()
  })

  useEffect(
    () =>
      subscribe('agents.logInToMcp', () => ({ server }), {
        once: true,
        onValue(address) {
          setPage(address)
          open(address, '_blank', 'noreferrer')
        },
        onError: setError,
        onEnd: () => finish(),
      }),
    [server],
  )

  return (
    <Dialog
      title={`Log in to ${server}`}
      onClose={onClose}
      footer={<Button onClick={onClose}>{error ? 'Close' : 'Cancel'}</Button>}
    >
      <Waiting error={error} address={page}>
        {page ? 'Finish in your browser.' : 'Asking the server how to log in…'}
      </Waiting>
    </Dialog>
  )
}
