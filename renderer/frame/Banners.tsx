import { WifiOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { useSettings } from '../app/index.ts'
import { call, useConnectionStatus } from '../connection/index.ts'
import { LinkTrouble, remoteHost } from '../remote/index.ts'
import { attempt, Banner, baseName, Button } from '../ui/index.ts'
import styles from './Frame.module.css'

export function ConnectionBanner(): ReactNode {
  if (useConnectionStatus() !== 'lost') return null
  return (
    <Banner tone="warning" icon={WifiOff} className={styles.banner}>
      {remoteHost ? (
        <LinkTrouble />
      ) : (
        <>
          <strong>Reconnecting…</strong> If <code>weft serve</code> was started again, open the new address that it
          printed.
        </>
      )}
    </Banner>
  )
}

export function SettingsBanner(): ReactNode {
  const state = useSettings()
  const [first, ...others] = state?.problems ?? []
  if (!state || !first) return null
  return (
    <Banner
      tone="danger"
      className={styles.banner}
      actions={
        <Button
          size="small"
          onClick={() => attempt(() => call('host.openInEditor', { path: state.file, line: first.line }))}
        >
          Open the file
        </Button>
      }
    >
      <strong>
        {baseName(state.file)}, line {first.line}:
      </strong>{' '}
      {first.message}
      <p className={styles.consequence}>
        {others.length > 0 && `Also see line ${[...new Set(others.map(({ line }) => line))].slice(0, 8).join(', ')}. `}
        {state.policyUnknown
          ? 'Until it is fixed, every request asks.'
          : 'Until it is fixed, the last good settings hold.'}
      </p>
    </Banner>
  )
}
