import { Blocks, ChevronRight, Compass, Cpu, KeyRound, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { windowCommands } from '../../common/commands.ts'
import { useAgents } from '../agents/index.ts'
import { openView, type SettingsPage, shortcutOf, useSessionStore } from '../app/index.ts'
import { isUsable, openNewSession, startTour } from '../new-session/index.ts'
import { AgentMark, attempt, Card, Kbd, Logo } from '../ui/index.ts'
import styles from './Welcome.module.css'

interface WayProps {
  readonly icon: ReactNode
  readonly title: string
  readonly note?: string
  readonly run: () => unknown
}

const Way = ({ icon, title, note, run }: WayProps): ReactNode => (
  <button className={styles.way} onClick={() => attempt(run)}>
    {icon}
    <span className={styles.wayText}>
      <span className="truncate">{title}</span>
      <span className="truncate">{note}</span>
    </span>
    <ChevronRight size={14} />
  </button>
)

const tile = (Icon: LucideIcon): ReactNode => (
  <span className={styles.tile}>
    <Icon size={15} />
  </span>
)

const settings = (page: SettingsPage) => (): void => openView({ type: 'settings', page })

/** Fills the window while no tab is open: the ways to start a session, the quickest first. */
export function Welcome(): ReactNode {
  const agents = useAgents()
  const returning = useSessionStore(({ list }) => list.length > 0)
  if (!agents) return null
  const ready = agents.filter((agent) => isUsable(agent) && !agent.demo)
  const hasModel = !agents.some((agent) => agent.status === 'needs-model')

  return (
    <div className={styles.welcome}>
      <div className={styles.column}>
        <div className={styles.heading}>
          <Logo size={44} />
          <div>
            <h2>{returning ? 'What’s next?' : 'Welcome to Weft'}</h2>
            <p>Your agents side by side, with one history and one set of rules.</p>
          </div>
        </div>
        {ready.length > 0 && (
          <Card className={styles.ways}>
            {ready.slice(0, 4).map(({ id, name, description }) => (
              <Way
                key={id}
                icon={<AgentMark agent={id} size={28} />}
                title={`Start with ${name}`}
                note={description ?? 'On this computer.'}
                run={() => openNewSession({ agent: id })}
              />
            ))}
          </Card>
        )}
        <Card className={styles.ways}>
          <Way
            icon={tile(Compass)}
            title="Take the tour"
            note="A scripted walk through a sample project. No key needed."
            run={startTour}
          />
          <Way
            icon={tile(Blocks)}
            title="Connect an agent"
            note="Claude Code, Codex, Gemini and others, with your own login."
            run={settings('agents')}
          />
          {!hasModel && (
            <>
              <Way
                icon={tile(KeyRound)}
                title="Paste an API key"
                note="Anthropic, OpenAI or Google, for Weft’s own agents."
                run={settings('models')}
              />
              <Way
                icon={tile(Cpu)}
                title="Use a local model"
                note="Ollama, LM Studio, or any OpenAI-compatible server."
                run={settings('models')}
              />
            </>
          )}
        </Card>
        <ul className={styles.keys}>
          {(['view.palette', 'help.shortcuts'] as const).map((id) => (
            <li key={id}>
              <Kbd boxed shortcut={shortcutOf(id) ?? ''} /> {windowCommands[id].title}
            </li>
          ))}
        </ul>
      </div>
    </div>
  )
}
