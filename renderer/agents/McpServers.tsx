import { Pencil, Plus, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AgentInfo } from '../../common/agents.ts'
import { useSettings } from '../app/index.ts'
import { attempt, Badge, Button, Card, IconButton, Row, Section, showDialog } from '../ui/index.ts'
import styles from './agents.module.css'
import { removeEntry } from './entries.ts'
import { McpServerDialog } from './McpServerDialog.tsx'

export function McpServers({ agents }: { readonly agents: readonly AgentInfo[] }): ReactNode {
  const servers = Object.entries(useSettings()?.settings.mcpServers ?? {})
  const edit = (name?: string): void =>
    showDialog((close) => <McpServerDialog name={name} agents={agents} onClose={close} />)
  const nameOf = (id: string): string => agents.find((agent) => agent.id === id)?.name ?? id

  return (
    <Section
      title="MCP servers"
      description="Tools that agents get in every session."
      actions={
        <Button size="small" icon={Plus} onClick={() => edit()}>
          Add server
        </Button>
      }
    >
      <Card>
        {servers.length === 0 && <Row title="No servers" description="Add one by its command or its address." />}
        {servers.map(([name, { command, args = [], url, agents: chosen }]) => (
          <Row
            key={name}
            title={
              <>
                {name}
                {(chosen?.map(nameOf) ?? ['All agents']).map((label) => (
                  <Badge key={label}>{label}</Badge>
                ))}
                {chosen?.length === 0 && <Badge tone="warning">No agents</Badge>}
              </>
            }
            description={<code className={styles.code}>{command ? [command, ...args].join(' ') : url}</code>}
            actions={
              <>
                <IconButton size="small" icon={Pencil} label={`Edit ${name}`} onClick={() => edit(name)} />
                <IconButton
                  size="small"
                  icon={Trash2}
                  label={`Remove ${name}`}
                  onClick={() => attempt(() => removeEntry('mcpServers', name))}
                />
              </>
            }
          />
        ))}
      </Card>
    </Section>
  )
}
