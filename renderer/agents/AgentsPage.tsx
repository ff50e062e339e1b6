import { Plus, RefreshCw } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { AgentInfo } from '../../common/agents.ts'
import { call } from '../connection/index.ts'
import { attempt, Button, Card, Page, plural, Row, Section, showDialog, Spinner } from '../ui/index.ts'
import { check } from './activity.ts'
import { AgentDialog } from './AgentDialog.tsx'
import { AgentRow } from './AgentRow.tsx'
import styles from './agents.module.css'
import { McpServers } from './McpServers.tsx'
import { useAgents } from './use-agents.ts'

function groupOf({
  kind,
  status,
  verified,
  configured,
}: AgentInfo): 'worker' | 'present' | 'installable' | 'unverified' {
  if (kind === 'bundled' || kind === 'own') return 'worker'
  if (configured || status !== 'missing') return 'present'
  return verified ? 'installable' : 'unverified'
}

const Rows = ({ agents }: { readonly agents: readonly AgentInfo[] }): ReactNode => (
  <Card>
    {agents.map((agent) => (
      <AgentRow key={agent.id} agent={agent} />
    ))}
  </Card>
)

export default function AgentsPage(): ReactNode {
  const agents = useAgents()
  const [scanning, setScanning] = useState(false)
  const { worker = [], present = [], installable = [], unverified = [] } = Object.groupBy(agents ?? [], groupOf)

  async function checkAgain(): Promise<void> {
    setScanning(true)
    await call('agents.rescan', {}).finally(() => setScanning(false))
    await Promise.all(present.filter(({ status }) => status !== 'missing').map(({ id }) => check(id)))
  }

  const actions = (
    <>
      <Button icon={RefreshCw} busy={scanning} onClick={() => attempt(checkAgain)}>
        Check again
      </Button>
      <Button variant="primary" icon={Plus} onClick={() => showDialog((close) => <AgentDialog onClose={close} />)}>
        Add agent
      </Button>
    </>
  )

  return (
    <Page title="Agents" description="Weft works with any program that speaks ACP." actions={actions}>
      {agents ? (
        <>
          <Section title="On this computer">
            {present.length > 0 ? (
              <Rows agents={present} />
            ) : (
              <Card>
                <Row title="None found yet" description="Install one below, or add the command of any ACP agent." />
              </Card>
            )}
          </Section>
          <Section title="Built into Weft" description="These run on the models that you set up under Models.">
            <Rows agents={worker} />
          </Section>
          {installable.length + unverified.length > 0 && (
            <Section
              title="Available"
              description="Installed from npm into Weft's data folder. If you use the vendor's own CLI, its login carries over."
            >
              {installable.length > 0 && <Rows agents={installable} />}
              {unverified.length > 0 && (
                <details className={styles.more}>
                  <summary>{plural(unverified.length, 'more agent')}, not yet tested with Weft</summary>
                  <Rows agents={unverified} />
                </details>
              )}
            </Section>
          )}
          <McpServers agents={agents} />
        </>
      ) : (
        <Spinner label="Looking for agents" />
      )}
    </Page>
  )
}
