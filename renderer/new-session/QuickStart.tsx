import { ArrowUp, Folder, GitBranch } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import { shortPath, useSessions } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { foldersKnown, recentProjects } from '../folders/index.ts'
import { AgentMark, attempt, Banner, baseName, IconButton, Select } from '../ui/index.ts'
import { proposesSetUp } from '../worktrees/index.ts'
import { isUsable } from './AgentChoice.tsx'
import { loadHabits } from './habits.ts'
import { onEnter } from './on-enter.ts'
import { openNewSession } from './open-new-session.tsx'
import styles from './QuickStart.module.css'
import { useStart } from './use-start.ts'

const OTHER = ':other'
/** What was typed outlives a look at another screen. */
let unsent = ''

/** Takes the focus while that rests on the screen as a whole, and never from a control. */
function takeIdleFocus(box: HTMLElement | null): void {
  if (box && document.activeElement?.contains(box)) box.focus()
}

function Box(): ReactNode {
  const { agents = [], agent, folder, worktree, setAgent, setFolder, begin } = useStart({ worktree: true })
  const projects = [...new Set([folder, ...recentProjects(useSessions()).map(shortPath)])]
  const [prompt, setPrompt] = useState(unsent)
  const [error, setError] = useState<string>()
  useEffect(() => void (unsent = prompt), [prompt])

  function onStarted(where: string): void {
    setPrompt('')
    setFolder(where)
  }
  const inDialog = (): void =>
    openNewSession({ folder, prompt, agent: agent?.id, worktree: worktree.wanted, onStarted })

  /** The box is free for the next task at once. A prompt whose task could not be made comes back. */
  async function start(): Promise<void> {
    if (!prompt.trim()) return
    const info = worktree.wanted ? (worktree.info ?? (await call('workspace.inspect', { folder }))) : undefined
    if (!agent || agent.demo || !isUsable(agent) || agent.lacksAdapter || (info && proposesSetUp(info)))
      return inDialog()
    setPrompt('')
    setError(undefined)
    await begin(prompt).catch((failure: unknown) => {
      setError(messageOf(failure))
      setPrompt((typed) => [prompt, typed].filter(Boolean).join('\n\n'))
    })
  }

  return (
    <>
      <div className={styles.box}>
        <textarea
          ref={takeIdleFocus}
          aria-label="New task"
          rows={1}
          placeholder="Describe a task, and press Enter to start it"
          value={prompt}
          onChange={({ target }) => setPrompt(target.value)}
          onKeyDown={onEnter(() => attempt(start))}
        />
        <div className={styles.choices}>
          <Select
            compact
            label="Project"
            value={folder}
            options={[
              ...projects.map((path) => ({
                value: path,
                label: baseName(path),
                description: path,
                icon: <Folder size={14} />,
              })),
              { value: OTHER, label: 'Another folder…' },
            ]}
            onChange={(path) => (path === OTHER ? inDialog() : setFolder(path))}
          />
          <Select
            compact
            label="Agent"
            placeholder="No agent is ready"
            value={agent?.demo ? undefined : agent?.id}
            options={agents
              .filter(({ demo }) => !demo)
              .map(({ id, name, problem }) => ({
                value: id,
                label: name,
                description: problem,
                icon: <AgentMark agent={id} />,
              }))}
            onChange={setAgent}
          />
          <Select
            compact
            label="Where it works"
            value={worktree.enabled ? 'worktree' : 'folder'}
            options={[
              {
                value: 'worktree',
                label: 'Its own worktree',
                description: worktree.info?.off ?? 'Your folder stays as it is until you land the work',
                icon: <GitBranch size={14} />,
                disabled: worktree.info?.off !== undefined,
              },
              {
                value: 'folder',
                label: 'Your folder',
                description: 'Its changes are there at once',
                icon: <Folder size={14} />,
              },
            ]}
            onChange={(place) => worktree.want(place === 'worktree')}
          />
          <IconButton
            variant="primary"
            icon={ArrowUp}
            label="Start the task"
            shortcut="Enter"
            className={styles.start}
            disabled={!prompt.trim()}
            onClick={() => attempt(start)}
          />
        </div>
      </div>
      {error && <Banner tone="danger">{error}</Banner>}
    </>
  )
}

/** Starts one task after another without leaving the screen. */
export function QuickStart(): ReactNode {
  const [ready, setReady] = useState(false)
  useEffect(() => {
    void foldersKnown()
      .then(loadHabits)
      .then(() => setReady(true))
  }, [])
  return ready ? <Box /> : <div className={styles.box} />
}
