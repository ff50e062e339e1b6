import { Download, Ellipsis, LogIn, LogOut, Pencil, RefreshCw, Trash2 } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import type { AgentInfo, AgentStatus } from '../../common/agents.ts'
import { openView } from '../app/index.ts'
import { call } from '../connection/index.ts'
import {
  AgentMark,
  Badge,
  Button,
  confirm,
  cx,
  IconButton,
  Menu,
  Row,
  showDialog,
  Spinner,
  type Tone,
} from '../ui/index.ts'
import { type Activity, check, install, logOut, useActivity } from './activity.ts'
import { AgentDialog } from './AgentDialog.tsx'
import styles from './agents.module.css'
import { removeEntry } from './entries.ts'
import { LoginDialog } from './LoginDialog.tsx'
import { Problem } from './Problem.tsx'

const BADGES: Record<AgentStatus, readonly [label: string, tone: Tone]> = {
  ready: ['Ready', 'success'],
  found: ['Not checked', 'neutral'],
  missing: ['Missing', 'neutral'],
  'needs-login': ['Needs login', 'warning'],
  'needs-model': ['Needs a model', 'warning'],
  failed: ['Does not start', 'danger'],
}

const logIn = (agent: AgentInfo): void => showDialog((close) => <LoginDialog agent={agent} onClose={close} />)

async function uninstall({ id, name }: AgentInfo): Promise<void> {
  const message = 'Its running turns end. Its login and your sessions are kept.'
  if (await confirm({ title: `Uninstall ${name}?`, message, action: 'Uninstall', danger: true }))
    await call('agents.uninstall', { agent: id })
}

async function confirmLogOut({ id, name }: AgentInfo): Promise<void> {
  const message = `The login is the agent's own, so this can also log you out of ${name} in your terminal and editor.`
  if (await confirm({ title: `Log out of ${name}?`, message, action: 'Log out', danger: true })) await logOut(id)
}

function MainAction({ agent, activity }: { readonly agent: AgentInfo; readonly activity?: Activity }): ReactNode {
  const action = (verb: string, label: string, run: () => void): ReactNode => (
    <Button size="small" aria-label={label} onClick={run}>
      {verb}
    </Button>
  )
  if (activity?.type === 'installing') return action('Cancel', `Cancel installing ${agent.name}`, activity.cancel)
  if (agent.status === 'missing' && agent.package)
    return action('Install', `Install ${agent.name}`, () => install(agent.id))
  if (agent.status === 'needs-login' && agent.logins.length > 0)
    return action('Log in', `Log in to ${agent.name}`, () => logIn(agent))
  if (agent.status === 'needs-model')
    return action('Add a model', `Add a model for ${agent.name}`, () => openView({ type: 'settings', page: 'models' }))
  return null
}

function Description({ agent, activity }: { readonly agent: AgentInfo; readonly activity?: Activity }): ReactNode {
  if (activity?.type === 'installing') return <span role="status">{activity.progress}…</span>
  if (!agent.command) return agent.description ?? 'Your own agent'
  if (agent.status === 'missing' && agent.package) return <code className={styles.code}>{agent.package}</code>
  const facts = [agent.version, agent.account, agent.installed && 'installed by Weft'].filter(Boolean)
  return (
    <div className={styles.facts}>
      <code className={cx('truncate', styles.code)} data-tooltip={agent.command}>
        {agent.command}
      </code>
      {facts.length > 0 && <span>· {facts.join(' · ')}</span>}
    </div>
  )
}

export function AgentRow({ agent }: { readonly agent: AgentInfo }): ReactNode {
  const { id, name, kind, status, verified, problem, detail } = agent
  const activity = useActivity(id)
  const busy = activity?.type === 'checking' || activity?.type === 'installing'
  const isUsers = kind === 'custom' || kind === 'own'
  const [label, tone] = BADGES[status]

  // Showing this page is the request to start the agents that it lists.
  useEffect(() => {
    if (status === 'found') void check(id)
  }, [id, status])

  return (
    <div role="group" aria-label={name}>
      <Row
        icon={<AgentMark agent={id} size={24} />}
        title={
          <>
            {name}
            {busy && <Spinner label={activity.type === 'checking' ? 'Checking' : 'Installing'} />}
            {!(busy && (status === 'found' || status === 'missing')) && <Badge tone={tone}>{label}</Badge>}
            {!verified && <Badge data-tooltip="Its command comes from its vendor's documents.">Unverified</Badge>}
          </>
        }
        description={<Description agent={agent} activity={activity} />}
        actions={
          <>
            <MainAction agent={agent} activity={activity} />
            <Menu
              trigger={<IconButton size="small" icon={Ellipsis} label={`More for ${name}`} />}
              align="end"
              items={[
                {
                  label: 'Edit…',
                  icon: Pencil,
                  run: () => showDialog((close) => <AgentDialog agent={agent} onClose={close} />),
                },
                !!agent.command && status !== 'missing' && { label: 'Check', icon: RefreshCw, run: () => check(id) },
                agent.logins.length > 0 && { label: 'Log in…', icon: LogIn, run: () => logIn(agent) },
                !!agent.canLogOut && {
                  label: 'Log out…',
                  icon: LogOut,
                  disabled: busy,
                  run: () => confirmLogOut(agent),
                },
                agent.installed && { label: 'Update', icon: Download, disabled: busy, run: () => install(id) },
                agent.installed && { label: 'Uninstall…', icon: Trash2, danger: true, run: () => uninstall(agent) },
                isUsers && { label: 'Remove…', icon: Trash2, danger: true, run: () => removeEntry('agents', id, name) },
              ]}
            />
          </>
        }
      >
        {activity?.type === 'install-failed' && (
          <Problem message={activity.error.message} detail={activity.error.detail} />
        )}
        {problem && (status === 'failed' || (status === 'missing' && agent.configured)) && (
          <Problem message={problem} detail={detail} tone={status === 'failed' ? 'danger' : 'warning'} />
        )}
        {status === 'needs-login' && agent.loginHint && <p className={styles.hint}>{agent.loginHint}</p>}
      </Row>
    </div>
  )
}
