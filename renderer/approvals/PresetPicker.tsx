import type { ReactNode } from 'react'
import { presetOf } from '../../common/rules.ts'
import { useSession, useSettings } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { presetOptions } from '../permissions/index.ts'
import { attempt, Select } from '../ui/index.ts'

export function PresetPicker({ sessionId }: { readonly sessionId: string }): ReactNode {
  const session = useSession(sessionId)
  const chosen = useSettings()?.settings.policy?.preset
  if (!session) return null
  return (
    <Select
      compact
      label="Permissions"
      value={presetOf(session, chosen)}
      options={presetOptions}
      onChange={(preset) => attempt(() => call('sessions.update', { sessionId, preset }))}
    />
  )
}
