import { type ReactNode, useEffect, useState } from 'react'
import { askLink, remoteHost } from './link.ts'
import styles from './Remote.module.css'

const ASK_EVERY_MS = 1000

/** What the window says while it cannot reach the other machine, with ssh's own reason. */
export function LinkTrouble(): ReactNode {
  const [link, setLink] = useState<{ problem?: string; ended?: true }>({})
  useEffect(() => {
    const timer = setInterval(() => void askLink().then(setLink, () => setLink({ ended: true })), ASK_EVERY_MS)
    return () => clearInterval(timer)
  }, [])
  if (link.ended) {
    return (
      <>
        <strong>Disconnected from {remoteHost}.</strong> To connect again, run <code>weft remote {remoteHost}</code>.
      </>
    )
  }
  return (
    <>
      <strong>Reconnecting to {remoteHost}…</strong> The work there goes on.
      {link.problem && <p className={styles.reason}>{link.problem}</p>}
    </>
  )
}
