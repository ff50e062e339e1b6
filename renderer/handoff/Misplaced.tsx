import { type ReactNode, useState } from 'react'
import type { SessionSummary } from '../../common/sessions.ts'
import { useAgents } from '../agents/index.ts'
import { getSession, shortPath } from '../app/index.ts'
import { call, useCall } from '../connection/index.ts'
import { FolderField } from '../folders/index.ts'
import { useAgentOptions } from './use-agent-options.tsx'
import { Banner, Button, Dialog, Select, showDialog, useSubmit } from '../ui/index.ts'

interface Missing {
  readonly session: SessionSummary
  readonly noFolder: boolean
  readonly noAgent: boolean
}

interface MoveDialogProps extends Missing {
  readonly onClose: () => void
  readonly onMoved?: () => void
}

function MoveDialog({ session, noFolder, noAgent, onClose, onMoved }: MoveDialogProps): ReactNode {
  const options = useAgentOptions()
  const [folder, setFolder] = useState('')
  const [chosen, setChosen] = useState<string>()
  const agent = noAgent ? (chosen ?? options.find(({ disabled }) => !disabled)?.value) : undefined
  const { busy, error, submit } = useSubmit(async () => {
    await call('sessions.move', { sessionId: session.id, cwd: noFolder ? folder.trim() : undefined, agent })
    onClose()
    onMoved?.()
  })
  return (
    <Dialog
      title="Continue this session"
      description={`${noFolder ? `${shortPath(session.cwd)} is not on this computer. ` : ''}The transcript stays, and the agent is given an account of it.`}
      onClose={onClose}
      onSubmit={submit}
      action={{ label: 'Continue', busy, disabled: (noFolder && !folder.trim()) || (noAgent && !agent) }}
    >
      {noFolder && <FolderField value={folder} onChange={setFolder} />}
      {noAgent && <Select label="Agent" value={agent} options={options} onChange={setChosen} />}
      {error && <Banner tone="danger">{error}</Banner>}
    </Dialog>
  )
}

/** Goes on with something that needs the session's folder, after asking for another if that is gone. */
export async function withFolder(sessionId: string, goOn: () => void): Promise<void> {
  const session = getSession(sessionId)
  if (!session || session.worktree || (await call('sessions.folderExists', { cwd: session.cwd }))) return goOn()
  showDialog((close) => <MoveDialog session={session} noFolder noAgent={false} onClose={close} onMoved={goOn} />)
}

/** Asks for another folder or agent when the session's own is not on this computer, as after an import. */
export function Misplaced({ session }: { readonly session: SessionSummary }): ReactNode {
  const { cwd, agent, worktree } = session
  const folder = useCall('sessions.folderExists', worktree ? undefined : { cwd })
  const noFolder = folder.value === false && !folder.loading
  const noAgent = useAgents()?.every((known) => known.id !== agent || known.status === 'missing') ?? false
  if (!noFolder && !noAgent) return null
  const what = [noFolder && `the folder ${shortPath(cwd)}`, noAgent && `the agent “${agent}”`].filter(Boolean)
  const choose = (): void =>
    showDialog((close) => <MoveDialog session={session} noFolder={noFolder} noAgent={noAgent} onClose={close} />)
  return (
    <Banner
      tone="warning"
      actions={
        <Button size="small" onClick={choose}>
          {noFolder ? 'Choose a folder…' : 'Choose an agent…'}
        </Button>
      }
    >
      To continue, this session needs {what.join(' and ')}, which {what.length > 1 ? 'are' : 'is'} not on this computer.
    </Banner>
  )
}
