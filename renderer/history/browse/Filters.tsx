import type { ReactNode } from 'react'
import { useAgentNames } from '../../agents/index.ts'
import { shortPath } from '../../app/index.ts'
import { useCall } from '../../connection/index.ts'
import { AgentMark, baseName, Segmented, Select, TextField } from '../../ui/index.ts'
import { ANY, type Choices, PERIODS, useChoices } from './choices.ts'
import styles from './HistoryView.module.css'

const SHELVES = [
  { value: 'all', label: 'All' },
  { value: 'pinned', label: 'Pinned' },
  { value: 'archived', label: 'Archived' },
] as const

const choose =
  <Key extends keyof Choices>(key: Key) =>
  (value: Choices[Key]): void =>
    useChoices.setState({ [key]: value })

export function Filters(): ReactNode {
  const { agent, project, period, firstDay, lastDay, shelf } = useChoices()
  const { value: facets, reload } = useCall('history.facets', {})
  const nameOf = useAgentNames()
  const agents = (facets?.agents ?? []).map((id) => ({
    value: id,
    label: nameOf(id),
    icon: <AgentMark agent={id} size={14} />,
  }))
  const projects = (facets?.projects ?? []).map((path) => ({
    value: path,
    label: baseName(path),
    description: shortPath(path),
  }))
  const periods = Object.entries(PERIODS).map(([value, label]) => ({ value: value as Choices['period'], label }))

  return (
    <div className={styles.filters}>
      <Select
        compact
        label="Agent"
        value={agent}
        options={[{ value: ANY, label: 'All agents' }, ...agents]}
        onChange={choose('agent')}
        onOpen={reload}
      />
      <Select
        compact
        label="Project"
        value={project}
        options={[{ value: ANY, label: 'All projects' }, ...projects]}
        onChange={choose('project')}
        onOpen={reload}
      />
      <Select compact label="Date" value={period} options={periods} onChange={choose('period')} />
      {period === 'custom' && (
        <span className={styles.days}>
          <TextField type="date" label="First day" hideLabel value={firstDay} onChange={choose('firstDay')} />
          and
          <TextField type="date" label="Last day" hideLabel value={lastDay} onChange={choose('lastDay')} />
        </span>
      )}
      <Segmented label="Show" className={styles.shelves} value={shelf} options={SHELVES} onChange={choose('shelf')} />
    </div>
  )
}
