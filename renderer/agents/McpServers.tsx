import { Pencil, Plus, Trash2 } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import type { AgentInfo } from '../../common/agents.ts'
import { useSettings } from '../app/index.ts'
import { call, useCall } from '../connection/index.ts'
import { attempt, Badge, Button, Card, IconButton, Row, Section, showDialog } from '../ui/index.ts'
import styles from './agents.module.css'
import { removeEntry } from './entries.ts'
import { McpLoginDialog } from './McpLoginDialog.tsx'
import { McpServerDialog } from './McpServerDialog.tsx'
import { useAgentNames } from './use-agents.ts'

export function McpServers({ agents }: { readonly agents: readonly AgentInfo[] }): ReactNode {
  const servers = Object.entries(useSettings()?.settings.mcpServers ?? {})
  const edit = (name?: string): void =>
    showDialog((close) => <McpServerDialog name={name} agents={agents} onClose={close} />)
  const nameOf = useAgentNames()

  const { value: loggedIn = [], reload } = useCall('agents.mcpLogins', {})
  // A login does not follow a changed address.
  const addresses = servers.map(([, { url }]) => url).join(' ')
  useEffect(reload, [reload, addresses])
  const logIn = (server: string): void =>
    showDialog((close) => <McpLoginDialog server={server} onLoggedIn={reload} onClose={close} />)
  const logOut = (server: string): Promise<void> => call('agents.logOutOfMcp', { server }).then(reload)
  async function remove(name: string, url?: string): Promise<void> {
    if ((await removeEntry('mcpServers', name)) && url) await logOut(name)
  }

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
                {loggedIn.includes(name) && <Badge tone="success">Logged in</Badge>}
              </>
            }
            description={<code className={styles.code}>{command ? [command, ...args].join(' ') : url}</code>}
            actions={
              <>
                {url &&
                  !command &&
                  (loggedIn.includes(name) ? (
                    <Button size="small" aria-label={`Log out of ${name}`} onClick={() => attempt(() => logOut(name))}>
                      Log out
                    </Button>
                  ) : (
                    <Button size="small" aria-label={`Log in to ${name}`} onClick={() => logIn(name)}>
                      Log in
                    </Button>
                  ))}
                <IconButton size="small" icon={Pencil} label={`Edit ${name}`} onClick={() => edit(name)} />
                <IconButton
                  size="small"
                  icon={Trash2}
                  label={`Remove ${name}`}
                  onClick={() => attempt(() => remove(name, url))}
                />
              </>
            }
          />
        ))}
      </Card>
    </Section>
  )
}
