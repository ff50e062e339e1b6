import { type ReactNode, useEffect } from 'react'
import { ruleSubject } from '../../common/rules.ts'
import type { Refusal } from '../../common/transcript/index.ts'
import { useSettings } from '../app/index.ts'
import { call, useCall } from '../connection/index.ts'
import { editRules } from '../permissions/index.ts'
import { attempt, Badge, Button } from '../ui/index.ts'
import styles from './reach.module.css'

/** Opens what the sandbox refused, and has the agent try again. */
export function RefusalActions({
  sessionId,
  refusal,
}: {
  readonly sessionId: string
  readonly refusal: Refusal
}): ReactNode {
  const { value: opening, reload } = useCall('policy.opening', { sessionId, refusal })
  const rules = useSettings()?.settings.policy?.rules
  useEffect(reload, [reload, rules])
  if (!opening) return null
  if (opening.state !== 'closed')
    return <Badge>{opening.state === 'open' ? 'Now allowed' : 'Denied or protected'}</Badge>

  const { rule } = opening
  async function retry(): Promise<void> {
    reload()
    const text = `I have allowed this in the sandbox: ${ruleSubject(rule)}. Try again, and go on.`
    await call('sessions.prompt', { sessionId, blocks: [{ type: 'text', text }] })
  }
  const always = (): void =>
    editRules({
      title: 'Always allow',
      action: 'Save and retry',
      rules: [rule],
      fixedEffect: true,
      save: ([edited]) => call('policy.saveRule', { rule: edited }).then(retry),
    })

  return (
    <div className={styles.actions}>
      <Button
        size="small"
        data-tooltip={`Allow ${ruleSubject(rule)} in this session`}
        onClick={() => attempt(() => call('policy.grant', { sessionId, rule }).then(retry))}
      >
        Allow and retry
      </Button>
      <Button size="small" variant="ghost" data-tooltip="Save a rule, and retry" onClick={always}>
        Always…
      </Button>
    </div>
  )
}
