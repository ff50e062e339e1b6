import type { ReactNode } from 'react'
import { type Settings, TASK_LIMITS } from '../../common/settings.ts'
import { call } from '../connection/index.ts'
import { attempt, Card, Row, Section, Select, Switch } from '../ui/index.ts'

const LIMITS = [
  {
    name: 'tasksAtOnce',
    title: 'Tasks at once',
    description: "How many of one session's tasks may work at the same time.",
  },
  { name: 'tasksInAll', title: 'Tasks in all', description: 'How many tasks one session may start.' },
] as const
const USUAL_LIMITS = [0, 1, 2, 4, 8, 12, 25, 50]

const set = (name: string, value: unknown): void =>
  attempt(() => call('settings.set', { path: ['agentTools', name], value }))

export function AgentTools({ agentTools }: Pick<Settings, 'agentTools'>): ReactNode {
  const { enabled = true, ...limits } = { ...TASK_LIMITS, ...agentTools }
  return (
    <Section title="Agents that work with agents">
      <Card>
        <Row
          title="History and task tools"
          description="Agents can search their project's sessions, and start tasks for other agents."
          actions={
            <Switch label="History and task tools" hideLabel checked={enabled} onChange={(on) => set('enabled', on)} />
          }
        />
        {enabled &&
          LIMITS.map(({ name, title, description }) => (
            <Row
              key={name}
              title={title}
              description={description}
              actions={
                <Select
                  label={title}
                  hideLabel
                  value={String(limits[name])}
                  options={[...new Set([...USUAL_LIMITS, limits[name]])]
                    .sort((a, b) => a - b)
                    .map((limit) => ({ value: String(limit), label: String(limit) }))}
                  onChange={(limit) => set(name, Number(limit))}
                />
              }
            />
          ))}
      </Card>
    </Section>
  )
}
