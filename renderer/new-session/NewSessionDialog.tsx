import { type ReactNode, useState } from 'react'
import { useActivity } from '../agents/index.ts'
import { openSession, openView, type SettingsPage } from '../app/index.ts'
import { connectAgent } from '../composer/index.ts'
import { FolderField } from '../folders/index.ts'
import { Banner, Button, Dialog, TextArea, useSubmit } from '../ui/index.ts'
import { WorktreeFields } from '../worktrees/index.ts'
import { AgentChoice, isUsable } from './AgentChoice.tsx'
import styles from './NewSessionDialog.module.css'
import { onEnter } from './on-enter.ts'
import { openFanOut } from './open-fan-out.tsx'
import { type Given, useStart } from './use-start.ts'

export function NewSessionDialog({ onClose, ...given }: Given & { readonly onClose: () => void }): ReactNode {
  const { agents, agent, folder, worktree, setAgent, setFolder, begin } = useStart(given)
  const [prompt, setPrompt] = useState(given.prompt ?? '')
  const activity = useActivity(agent?.id ?? '')
  const isTour = agent?.demo

  const { busy, error, submit, clearError } = useSubmit(async () => {
    const sessionId = await begin(prompt)
    // Closing any sooner would hand the keyboard back to the session behind the dialog.
    onClose()
    if (given.onStarted && prompt.trim()) return given.onStarted(folder)
    openSession(sessionId)
    // The agent is then ready by the first prompt.
    if (!prompt.trim()) connectAgent(sessionId)
  })

  function openSettings(page: SettingsPage): void {
    onClose()
    openView({ type: 'settings', page })
  }

  if (!agents) return null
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
              openFanOut({ folder, prompt })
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
      <TextArea
        hideLabel
        label="Prompt"
        placeholder="What should be done? You can also say it later."
        value={prompt}
        onChange={setPrompt}
        onKeyDown={onEnter(submit)}
      />
      <AgentChoice agents={agents} value={agent?.id} onChange={setAgent} />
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
      {agent?.lacksAdapter && (
        <Banner>
          {activity?.type === 'installing'
            ? `${activity.progress}…`
            : `Start first installs ${agent.package} from npm. It uses the login that you have.`}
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
