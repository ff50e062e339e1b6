import { Pencil, Plus, ShieldCheck, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Enforcement } from '../../common/approvals.ts'
import { type Rule, ruleSubject } from '../../common/rules.ts'
import { shortPath } from '../app/index.ts'
import { call, useCall } from '../connection/index.ts'
import {
  AgentMark,
  attempt,
  Badge,
  Button,
  Card,
  EmptyState,
  IconButton,
  plural,
  Popover,
  Section,
  TextField,
  toast,
} from '../ui/index.ts'
import { editRule } from './edit-rules.tsx'
import styles from './permissions.module.css'
import { EffectBadge } from './verdict-text.tsx'

const FIRST_ROWS = 12
const MORE_ROWS = 100
const ORDER = { deny: 0, ask: 1, allow: 2 }
const LEVELS = {
  enforced: { label: 'Enforced', tone: 'success' },
  checked: { label: 'Requests only', tone: 'neutral' },
  logged: { label: 'Only logged', tone: 'warning' },
} as const

/** One line of a list: a rule, whom it is for, and its controls. */
export function RuleRow({
  rule,
  note,
  children,
}: {
  readonly rule: Rule
  readonly note?: string
  readonly children: ReactNode
}): ReactNode {
  const scope = note ?? [rule.agent, rule.project && shortPath(rule.project)].filter(Boolean).join(' · ')
  return (
    <div role="listitem" className={styles.rule}>
      <EffectBadge effect={rule.effect} />
      <code>{ruleSubject(rule)}</code>
      <span className={`truncate ${styles.scope}`} data-tooltip={scope || undefined}>
        {scope}
      </span>
      {children}
    </div>
  )
}

function Reach({ agents }: { readonly agents: readonly Enforcement[] }): ReactNode {
  const logged = agents.filter(({ level }) => level === 'logged')
  const label =
    logged.length === 0
      ? LEVELS[agents.every(({ level }) => level === 'enforced') ? 'enforced' : 'checked'].label
      : `Only logged for ${logged.length === 1 ? logged[0]?.name : plural(logged.length, 'agent')}`
  return (
    <Popover
      label="Where this rule holds"
      trigger={
        <Button
          size="small"
          variant="ghost"
          className={styles.reach}
          data-tone={logged.length > 0 ? 'warning' : 'neutral'}
        >
          {label}
        </Button>
      }
    >
      <ul className={styles.agents}>
        {agents.map(({ agent, name, level, why }) => (
          <li key={agent}>
            <AgentMark agent={agent} />
            <span>{name}</span>
            <Badge tone={LEVELS[level].tone}>{LEVELS[level].label}</Badge>
            <p className={styles.faint}>{why}</p>
          </li>
        ))}
      </ul>
    </Popover>
  )
}

async function remove(rule: Rule): Promise<void> {
  await call('policy.saveRule', { replaces: rule })
  toast(`Removed the rule ${ruleSubject(rule)}`, {
    action: { label: 'Undo', run: () => call('policy.restoreRule', { rule }) },
  })
}

export function RuleList({ rules }: { readonly rules: readonly Rule[] }): ReactNode {
  const [filter, setFilter] = useState('')
  const [limit, setLimit] = useState(FIRST_ROWS)
  // The newest come first among rules of one effect, so that a rule just saved is in sight.
  const matching = rules
    .filter((rule) => Object.values(rule).join(' ').toLowerCase().includes(filter.toLowerCase()))
    .reverse()
    .sort((a, b) => ORDER[a.effect] - ORDER[b.effect])
  const shown = matching.slice(0, limit)
  const enforcement = useCall('policy.enforcement', { rules: shown })

  return (
    <Section
      title="Rules"
      description="They hold for every agent, in any order. The strictest one wins: deny, then ask, then allow."
      actions={
        <>
          {(rules.length > FIRST_ROWS || filter) && (
            <TextField hideLabel label="Filter rules" placeholder="Filter" value={filter} onChange={setFilter} />
          )}
          <Button icon={Plus} onClick={() => editRule({ effect: 'allow', command: '' })}>
            Add rule
          </Button>
        </>
      }
    >
      {shown.length === 0 ? (
        <Card>
          <EmptyState
            icon={ShieldCheck}
            title={filter ? 'No rule matches' : 'No rules yet'}
            description={
              filter
                ? 'Try other words.'
                : 'The preset decides everything. Add a rule here, or choose Always on an approval card.'
            }
          />
        </Card>
      ) : (
        <Card role="list" aria-label="Rules">
          {shown.map((rule, index) => {
            const agents = enforcement.loading ? undefined : enforcement.value?.[index]
            return (
              <RuleRow key={`${index} ${JSON.stringify(rule)}`} rule={rule}>
                {agents && agents.length > 0 && <Reach agents={agents} />}
                <IconButton size="small" icon={Pencil} label="Edit rule" onClick={() => editRule(rule, rule)} />
                <IconButton
                  size="small"
                  icon={Trash2}
                  label="Remove rule"
                  onClick={() => attempt(() => remove(rule))}
                />
              </RuleRow>
            )
          })}
        </Card>
      )}
      {matching.length > limit && (
        <Button variant="ghost" onClick={() => setLimit(limit + MORE_ROWS)}>
          Show {plural(Math.min(MORE_ROWS, matching.length - limit), 'more rule')}
        </Button>
      )}
    </Section>
  )
}
