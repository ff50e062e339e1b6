import { type ReactNode, useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import { useAgents } from '../agents/index.ts'
import { openView, type SettingsPage } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { FolderField, latestSession, likelyFolder, tourAgent } from '../folders/index.ts'
import { Banner, Button, Dialog } from '../ui/index.ts'
import { AgentChoice, isUsable } from './AgentChoice.tsx'
import styles from './NewSessionDialog.module.css'
import { enterNewSession } from './start-session.ts'

export interface NewSessionStart {
  readonly agent?: string
  readonly folder?: string
}

export function NewSessionDialog({ onClose, ...start }: NewSessionStart & { readonly onClose: () => void }): ReactNode {
  const known = useAgents()
  const [picked, setPicked] = useState(() => start.agent ?? latestSession()?.agent)
  const [folder, setFolder] = useState(() => start.folder ?? likelyFolder())
  const [error, setError] = useState<string>()
  const [busy, setBusy] = useState(false)
  if (!known) return null

  // Some twenty agents are known, and most are not installed.
  const agents = known
    .filter(({ status, kind }) => status !== 'missing' || kind === 'custom')
    .sort(
      (a, b) => Number(isUsable(b)) - Number(isUsable(a)) || Number(a.id === tourAgent) - Number(b.id === tourAgent),
    )
  const agent = agents.find(({ id }) => id === picked) ?? agents[0]
  const isTour = agent?.id === tourAgent

  function openSettings(page: SettingsPage): void {
    onClose()
    openView({ type: 'settings', page })
  }

  async function create(): Promise<void> {
    if (!agent || busy) return
    if (!isTour && !folder.trim()) return setError('Choose the folder that the agent will work in.')
    setBusy(true)
    try {
      const { id } = await call('sessions.create', { agent: agent.id, cwd: isTour ? undefined : folder.trim() })
      onClose()
      enterNewSession(id)
    } catch (failure) {
      setError(messageOf(failure))
      setBusy(false)
    }
  }

  return (
    <Dialog
      title="New session"
      onClose={onClose}
      onSubmit={() => void create()}
      footer={
        <>
          <Button variant="ghost" className={styles.aside} onClick={() => openSettings('agents')}>
            Add an agent…
          </Button>
          <Button variant="primary" type="submit" busy={busy}>
            Start
          </Button>
        </>
      }
    >
      <AgentChoice agents={agents} value={agent?.id} onChange={setPicked} />
      {agent && !isUsable(agent) && (
        <Banner
          tone="warning"
          actions={
            <Button size="small" onClick={() => openSettings(agent.status === 'needs-model' ? 'models' : 'agents')}>
              Set up
            </Button>
          }
        >
          {agent.problem ?? `${agent.name} is not ready.`}
        </Banner>
      )}
      {isTour ? (
        <Banner tone={error ? 'danger' : 'neutral'}>
          {error ?? 'The tour works in a sample project of its own. It needs no key and no network.'}
        </Banner>
      ) : (
        <FolderField
          value={folder}
          error={error}
          onChange={(next) => {
            setFolder(next)
            setError(undefined)
          }}
        />
      )}
    </Dialog>
  )
}
