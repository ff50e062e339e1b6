import { Eye, Hourglass } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import type { SessionState } from '../../common/sessions.ts'
import { useAgentName } from '../agents/index.ts'
import { setPane, shortPath } from '../app/index.ts'
import { Misplaced } from '../handoff/index.ts'
import { AgentMark, Banner, baseName, Button, formatDuration, Kbd, Spinner } from '../ui/index.ts'
import styles from './SessionPane.module.css'

function Silence({ state, since }: { readonly state: SessionState; readonly since: number }): ReactNode {
  const name = useAgentName(state.agent)
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000)
    return () => clearInterval(timer)
  }, [])
  return (
    <Banner
      icon={Hourglass}
      actions={
        <Button size="small" onClick={() => setPane(state.id, { side: 'inspector' })}>
          Inspect
        </Button>
      }
    >
      {name} has been silent for <span aria-live="off">{formatDuration(now - since)}</span>. It may be busy, or stuck.
    </Banner>
  )
}

/** What the user should know about the session before writing to it. */
export function Notices({ state }: { readonly state: SessionState }): ReactNode {
  if (state.elsewhere) {
    return (
      <Banner icon={Eye}>
        {state.waitsIn
          ? `This turn waits for an answer in ${state.waitsIn}. Give it there.`
          : 'Another Weft process is running this turn. You can watch here, and continue once it ends.'}
      </Banner>
    )
  }
  if (state.activity === 'idle') return <Misplaced session={state} />
  return state.silentSince !== undefined && <Silence state={state} since={state.silentSince} />
}

const activityLabels = { starting: 'Starting…', working: 'Working…', stopping: 'Stopping…' }

/** The line under the transcript's last row while a turn runs. */
export function Working({ activity }: Pick<SessionState, 'activity'>): ReactNode {
  if (activity === 'idle' || activity === 'waiting') return null
  return (
    <p className={styles.working}>
      <Spinner size={12} />
      {activityLabels[activity]}
    </p>
  )
}

/** Fills the pane of a session that has had no prompt yet. */
export function Greeting({ agent, project }: Pick<SessionState, 'agent' | 'project'>): ReactNode {
  const name = useAgentName(agent)
  return (
    <div className={styles.greeting}>
      <AgentMark agent={agent} size={36} />
      <p className={styles.greetingTitle} data-tooltip={shortPath(project)}>
        {name} <span>in</span> {baseName(project)}
      </p>
      <ul>
        <li>
          <Kbd boxed shortcut="@" /> mention a file, session or agent
        </li>
        <li>
          <Kbd boxed shortcut="/" /> commands
        </li>
        <li>
          <Kbd boxed shortcut="Shift+Enter" />
          new line
        </li>
      </ul>
    </div>
  )
}
