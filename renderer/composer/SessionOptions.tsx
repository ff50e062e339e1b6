import { ShieldAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SessionState } from '../../common/sessions.ts'
import type { ConfigOption } from '../../common/transcript/index.ts'
import { useAgentName, useAgents } from '../agents/index.ts'
import { shortPath, useSettings } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { AgentMark, attempt, baseName, Button, Checkbox, Popover, Select, Spinner, Switch } from '../ui/index.ts'
import styles from './Composer.module.css'
import { connectAgent, useContact } from './sending.ts'

interface OptionProps {
  readonly sessionId: string
  readonly option: ConfigOption
  readonly compact?: boolean
}

function OptionControl({ sessionId, option, compact }: OptionProps): ReactNode {
  const shared = {
    label: option.name,
    description: option.description,
    onChange: (value: string | boolean) =>
      attempt(() => call('sessions.setOption', { sessionId, optionId: option.id, value })),
  }
  if (option.type === 'boolean') return <Switch {...shared} checked={option.value} />
  return (
    <Select
      {...shared}
      compact={compact}
      className={compact ? styles.inlineOption : undefined}
      value={option.value}
      options={option.choices.map(({ value, name, description }) => ({ value, label: name, description }))}
      onOpen={() => compact && connectAgent(sessionId)}
    />
  )
}

/** The agent's name, which opens all of its options, and beside it the model and an unusual mode where there is room. */
export function SessionOptions({ state }: { readonly state: SessionState }): ReactNode {
  const name = useAgentName(state.agent)
  const { connecting } = useContact(state.id)
  const options = state.controls.options ?? []
  const agents = useAgents()
  // The usual mode only means that the agent asks Weft, whatever it is called: Codex's is "Read-only".
  const isUsualMode = ({ category, value }: ConfigOption): boolean =>
    category === 'mode' && (!agents || value === agents.find(({ id }) => id === state.agent)?.usualMode)
  const inline = ['model', 'mode']
    .flatMap((category) => options.find((option) => option.category === category && option.type === 'select') ?? [])
    .filter((option) => !isUsualMode(option))
  return (
    <>
      <Popover
        label={`Options of ${name}`}
        side="top"
        align="start"
        onOpenChange={(open) => open && !state.elsewhere && connectAgent(state.id)}
        trigger={
          <Button
            variant="ghost"
            size="small"
            className={styles.agent}
            aria-label={`${name}: options`}
            data-tooltip="Agent options"
          >
            {connecting ? <Spinner size={14} /> : <AgentMark agent={state.agent} size={14} />}
            <span className="truncate">{state.account ? `${name} · ${state.account}` : name}</span>
          </Button>
        }
      >
        <div className={styles.panel}>
          <div>
            <strong>{name}</strong>
            <p className={styles.note}>{shortPath(state.cwd)}</p>
            {state.account && <p className={styles.note}>Paid by {state.account}</p>}
          </div>
          {options.map((option) => (
            <OptionControl
              key={option.id}
              sessionId={state.id}
              option={
                isUsualMode(option)
                  ? { ...option, description: `In this mode ${name} asks, and the session’s permissions decide.` }
                  : option
              }
            />
          ))}
          {options.length === 0 && (
            <p className={styles.note}>{connecting ? 'Starting…' : 'This agent has offered no options.'}</p>
          )}
        </div>
      </Popover>
      {inline.map((option) => (
        <OptionControl key={option.id} sessionId={state.id} option={option} compact />
      ))}
    </>
  )
}

/** Stays in sight for as long as the agent is in a mode in which it asks less. */
export function LooseModeBadge({ state }: { readonly state: SessionState }): ReactNode {
  const name = useAgentName(state.agent)
  const mode = state.controls.options?.find((option) => option.category === 'mode')
  const projects = useSettings()?.settings.projects
  const project = projects?.[state.project] ?? projects?.[shortPath(state.project)]
  if (!state.looseMode) return null
  return (
    <Popover
      label="A mode that asks less"
      side="top"
      trigger={
        <Button
          size="small"
          variant="ghost"
          icon={ShieldAlert}
          className={styles.loose}
          aria-label={`Asks less: ${state.looseMode}`}
        >
          <span className="truncate">Asks less</span>
        </Button>
      }
    >
      <div className={styles.panel}>
        <div>
          <strong>{state.looseMode}</strong>
          <p className={styles.note}>
            In this mode {name} does some things without asking. Your rules cannot hold those back; they are only
            logged.
          </p>
        </div>
        {mode && (
          <Checkbox
            label="Remember for this project"
            description={`New sessions of ${name} in ${baseName(state.project)} start in this mode.`}
            checked={project?.modes?.[state.agent] === mode.value}
            onChange={(remember) =>
              attempt(() =>
                call('sessions.setOption', { sessionId: state.id, optionId: mode.id, value: mode.value, remember }),
              )
            }
          />
        )}
      </div>
    </Popover>
  )
}
