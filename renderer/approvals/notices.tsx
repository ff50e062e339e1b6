import { ShieldAlert, ShieldCheck, X } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { create } from 'zustand'
import { presetOf, ruleSubject } from '../../common/rules.ts'
import { useAgentName } from '../agents/index.ts'
import { shortPath, useActiveSessionId, useSession, useSettings } from '../app/index.ts'
import { call, useCall } from '../connection/index.ts'
import { attempt, Banner, Button, IconButton, plural, Popover, toast } from '../ui/index.ts'
import styles from './approvals.module.css'
import { useStanding } from './SessionPermissions.tsx'

interface Props {
  readonly sessionId: string
}

/** Offered in the active session, from its first prompt on, until it has been answered for the project. */
export function StarterRulesOffer({ sessionId }: Props): ReactNode {
  const session = useSession(sessionId)
  const settings = useSettings()?.settings
  const preset = session && presetOf(session, settings?.policy?.preset)
  const active = useActiveSessionId() === sessionId
  const useful = active && (preset === 'ask' || preset === 'edit') && session?.title && !session.elsewhere
  const { value: rules = [], reload } = useCall('policy.starterRules', useful ? { sessionId } : undefined)
  useEffect(reload, [reload, settings?.projects])
  const standing = useStanding(rules.length > 0 ? sessionId : undefined)
  if (rules.length === 0 || !standing || standing.preset === 'auto') return null
  const sandboxed = standing.level !== 'unconfined'

  const answer = (accept: boolean): void =>
    attempt(async () => {
      await call('policy.answerStarterRules', { sessionId, accept })
      if (accept) toast(`Added ${plural(rules.length, 'rule')} for this project.`)
    })

  return (
    <Banner
      icon={ShieldCheck}
      className={styles.notice}
      actions={
        <>
          <Popover
            side="top"
            label="Starter rules"
            trigger={
              <Button size="small" variant="ghost">
                Review
              </Button>
            }
          >
            <ul className={styles.ruleList} tabIndex={0}>
              {rules.map((rule) => (
                <li key={rule.command}>{ruleSubject(rule)}</li>
              ))}
            </ul>
          </Popover>
          <Button size="small" onClick={() => answer(true)}>
            Add starter rules
          </Button>
          {sandboxed && (
            <Button
              size="small"
              data-tooltip="Run every command of this session in the sandbox, without asking"
              onClick={() => attempt(() => call('sessions.update', { sessionId, preset: 'auto' }))}
            >
              Use Auto
            </Button>
          )}
          <IconButton size="small" icon={X} label="No starter rules" onClick={() => answer(false)} />
        </>
      }
    >
      Stop asking about looking around, git reads and tests?
    </Banner>
  )
}

const useSeen = create<Readonly<Record<string, true>>>(() => ({}))

export function AgentGrantsNotice({ sessionId }: Props): ReactNode {
  const seen = useSeen((all) => all[sessionId])
  const name = useAgentName(useSession(sessionId)?.agent ?? '')
  const files = useCall('policy.agentGrants', seen ? undefined : { sessionId }).value ?? []
  if (files.length === 0) return null
  const count = files.reduce((sum, { grants }) => sum + grants.length, 0)
  return (
    <Banner
      tone="warning"
      icon={ShieldAlert}
      className={styles.notice}
      actions={
        <>
          <Popover side="top" label="The agent’s own grants" trigger={<Button size="small">Show grants</Button>}>
            <div className={styles.grantFiles} tabIndex={0}>
              {files.map(({ file, grants }) => (
                <div key={file}>
                  <p>{shortPath(file)}</p>
                  <ul className={styles.ruleList}>
                    {grants.map((grant, index) => (
                      <li key={index}>{grant}</li>
                    ))}
                  </ul>
                </div>
              ))}
            </div>
          </Popover>
          <IconButton size="small" icon={X} label="Dismiss" onClick={() => useSeen.setState({ [sessionId]: true })} />
        </>
      }
    >
      {name} has {plural(count, 'grant')} of its own, so some calls may run unasked.
    </Banner>
  )
}
