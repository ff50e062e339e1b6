import type { ReactNode } from 'react'
import type { AgentInfo, AgentStatus } from '../../common/agents.ts'
import { AgentMark } from '../ui/index.ts'
import styles from './NewSessionDialog.module.css'

const needs: Partial<Record<AgentStatus, string>> = {
  missing: 'Not found',
  'needs-login': 'Needs a login',
  'needs-model': 'Needs a model',
  failed: 'Did not start',
}

const needOf = ({ status, lacksAdapter }: AgentInfo): string | undefined => (lacksAdapter ? undefined : needs[status])

export const isUsable = (agent: AgentInfo): boolean => !needOf(agent)

interface AgentChoiceProps {
  readonly agents: readonly AgentInfo[]
  readonly value: string | undefined
  readonly onChange: (agent: string) => void
}

export function AgentChoice({ agents, value, onChange }: AgentChoiceProps): ReactNode {
  return (
    <fieldset className={styles.agents}>
      <legend>Agent</legend>
      {agents
        .map((agent) => ({ ...agent, need: needOf(agent) }))
        .map(({ id, name, description, need }) => (
          <label key={id} className={styles.agent} data-tooltip={description}>
            <input
              type="radio"
              name="agent"
              aria-label={name}
              aria-description={need}
              checked={id === value}
              onChange={() => onChange(id)}
            />
            <AgentMark agent={id} size={26} />
            <span>
              <span className="truncate">{name}</span>
              <span className="truncate" data-tone={need && 'warning'}>
                {need ?? description ?? 'On this computer'}
              </span>
            </span>
          </label>
        ))}
    </fieldset>
  )
}
