import { GitFork, History, PanelRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { openSession } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { openHandOff } from '../handoff/index.ts'
import type { TurnActionsProps } from '../transcript/index.ts'
import { attempt, IconButton } from '../ui/index.ts'
import { openRewind } from './dialogs.tsx'

export function TurnActions({ sessionId, item }: TurnActionsProps): ReactNode {
  const { index } = item
  const rewind = async (): Promise<void> =>
    openRewind(sessionId, await call('workspace.checkpointAt', { sessionId, item: index }))
  switch (item.type) {
    case 'prompt':
      return (
        !item.midTurn && (
          <IconButton
            size="small"
            icon={History}
            label="Rewind the files to before this"
            onClick={() => attempt(rewind)}
          />
        )
      )
    case 'changes':
      return (
        <IconButton
          size="small"
          icon={PanelRight}
          label="Show in Changes"
          onClick={() => openSession(sessionId, { side: 'changes' })}
        />
      )
    case 'finish':
      if (item.failure) return null
      return (
        <IconButton
          size="small"
          icon={GitFork}
          label="Fork from here"
          onClick={() => openHandOff({ sessionId, purpose: 'fork', item: index })}
        />
      )
  }
}
