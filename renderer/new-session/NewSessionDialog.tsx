import { type ReactNode, useState } from 'react'
import { useAgents } from '../agents/index.ts'
import { loadSessions, openView, type SettingsPage } from '../app/index.ts'
import { openFanOut } from '../compare/index.ts'
import { call } from '../connection/index.ts'
import { FolderField, latestSession, likelyFolder, tourAgent } from '../folders/index.ts'
import { Banner, Button, Dialog, useSubmit } from '../ui/index.ts'
import { useWorktreeChoice, WorktreeFields } from '../worktrees/index.ts'
import { AgentChoice, isUsable } from './AgentChoice.tsx'
import styles from './NewSessionDialog.module.css'
import { enterNewSession } from './start-session.ts'

export interface NewSessionStart {
  readonly agent?: string
  readonly folder?: string
}

export function NewSessionDialog({ onClose, ...given }: NewSessionStart & { readonly onClose: () => void }): ReactNode {
  const known = useAgents()
  const [picked, setPicked] = useState(() => given.agent ?? latestSession()?.agent)
  const [folder, setFolder] = useState(() => given.folder ?? likelyFolder())
  const worktree = useWorktreeChoice(folder)
  const { busy, error, submit, clearError } = useSubmit(start)

  // Some twenty agents are known, and most are not installed.
  const agents = (known ?? [])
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

  async function create(agentId: string): Promise<string | undefined> {
    if (isTour) return (await call('sessions.create', { agent: agentId })).id
    if (worktree.enabled) return (await worktree.create({ runs: [{ agent: agentId }] })).sessionIds[0]
    return (await call('sessions.create', { agent: agentId, cwd: folder.trim() })).id
  }

  async function start(): Promise<void> {
    const sessionId = agent && (await create(agent.id))
    if (!sessionId) return
    // Closing any sooner would hand the keyboard back to the session behind the dialog.
    await loadSessions([sessionId])
    onClose()
    enterNewSession(sessionId)
  }

  if (!known) return null
  return (
    <Dialog
      title="New session"
      onClose={onClose}
      onSubmit={submit}
      footer={
        <>
          <Button variant="ghost" className={styles.aside} onClick={() => openSettings('agents')}>
            Add an agent…
          </Button>
          <Button
            onClick={() => {
              onClose()
              openFanOut(folder)
            }}
          >
            Several agents…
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
        <Banner>The tour works in a sample project of its own. It needs no key and no network.</Banner>
      ) : (
        <>
          <FolderField
            value={folder}
            onChange={(text) => {
              setFolder(text)
              clearError()
            }}
          />
          <WorktreeFields choice={worktree} />
        </>
      )}
      {error && <Banner tone="danger">{error}</Banner>}
    </Dialog>
  )
}
