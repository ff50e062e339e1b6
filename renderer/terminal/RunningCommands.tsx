import { ExternalLink } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { create } from 'zustand'
import { useShallow } from 'zustand/shallow'
import type { RunningCommand } from '../../common/terminal.ts'
import { getSession, isRunning, useSessionStore, useTaskStore } from '../app/index.ts'
import { call, subscribe } from '../connection/index.ts'
import { openAddress } from '../remote/index.ts'
import { attempt, Button, toastError } from '../ui/index.ts'
import styles from './running.module.css'

const useCommands = create<readonly RunningCommand[]>(() => [])
subscribe('running.watch', () => ({}), { onValue: (commands) => useCommands.setState(commands, true) })

function CommandRow({ pid, command, ports }: RunningCommand): ReactNode {
  const [stopping, setStopping] = useState(false)
  function stop(): void {
    setStopping(true)
    call('running.stop', { pid }).then(
      () => useCommands.setState((commands) => commands.filter((other) => other.pid !== pid), true),
      (error: unknown) => (setStopping(false), toastError(error)),
    )
  }
  return (
    <li className={styles.row}>
      <span className={styles.dot} />
      <code className="truncate" data-tooltip={`${command}\nProcess ${pid}`}>
        {command}
      </code>
      {ports.map((port) => (
        <Button
          key={port}
          size="small"
          variant="ghost"
          icon={ExternalLink}
          onClick={() => attempt(() => openAddress(`http://localhost:${port}`))}
        >
          Open :{port}
        </Button>
      ))}
      <Button size="small" variant="ghost" busy={stopping} aria-label={`Stop ${command}`} onClick={stop}>
        Stop
      </Button>
    </li>
  )
}

/** What the agents of a session's task have left running. During a turn only servers are listed, as other commands are part of it. */
export function RunningCommands(props: { readonly sessionId: string }): ReactNode {
  const sessionIds = useTaskStore(({ byId }) => byId.get(props.sessionId)?.sessions) ?? [props.sessionId]
  const commands = useCommands(useShallow((all) => all.filter(({ sessionId }) => sessionIds.includes(sessionId))))
  const isLeft = ({ sessionId, ports }: RunningCommand): boolean => {
    const session = getSession(sessionId)
    return ports.length > 0 || !session || !isRunning(session)
  }
  const shown = useSessionStore(useShallow(() => commands.filter(isLeft)))
  if (shown.length === 0) return null
  return (
    <ul aria-label="What is running" className={styles.list}>
      {shown.map((command) => (
        <CommandRow key={command.pid} {...command} />
      ))}
    </ul>
  )
}
