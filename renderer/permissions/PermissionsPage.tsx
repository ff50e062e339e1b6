import { type ReactNode, useEffect } from 'react'
import type { Preset, Rule } from '../../common/rules.ts'
import { sessionTitle, useSettings } from '../app/index.ts'
import { call, useCall, useFeed } from '../connection/index.ts'
import { attempt, Banner, baseName, Button, Card, Page, plural, Row, Section, Segmented, Select } from '../ui/index.ts'
import { AuditLog } from './AuditLog.tsx'
import { ANY, chosen } from './choices.tsx'
import { editRule } from './edit-rules.tsx'
import styles from './permissions.module.css'
import { presetOptions } from './presets.tsx'
import { RuleList, RuleRow } from './RuleList.tsx'
import { onPageClosed, useSection } from './section.ts'
import { Tester } from './Tester.tsx'

const SECTIONS = [
  { value: 'rules', label: 'Rules' },
  { value: 'log', label: 'Audit log' },
] as const
const AUTOMATIC = {
  value: ANY,
  label: 'By folder',
  description: 'Ask first in your own folder. In a worktree Auto, or Edit freely without a sandbox.',
} as const

function DefaultPreset({ preset }: { readonly preset?: Preset }): ReactNode {
  const options = [AUTOMATIC, ...presetOptions]
  const value = preset ?? ANY
  return (
    <Card>
      <Row
        title="Default preset"
        description={`Decides what no rule matches, unless a session chooses its own. ${options.find((option) => option.value === value)?.description}`}
        actions={
          <Select<Preset | typeof ANY>
            hideLabel
            label="Default preset"
            className={styles.preset}
            value={value}
            options={options}
            onChange={(next) =>
              attempt(() => call('settings.set', { path: ['policy', 'preset'], value: chosen(next) }))
            }
          />
        }
      />
    </Card>
  )
}

function Suggestions({ rules }: { readonly rules?: readonly Rule[] }): ReactNode {
  const { value = [], reload } = useCall('policy.suggestions', {})
  useEffect(reload, [reload, rules])
  if (value.length === 0) return null
  return (
    <Section title="Suggestions" description="You keep approving these, and have rejected none of them.">
      <Card role="list" aria-label="Suggestions">
        {value.slice(0, 5).map(({ rule, approvals }) => (
          <RuleRow
            key={JSON.stringify(rule)}
            rule={rule}
            note={`${plural(approvals, 'approval')} in ${baseName(rule.project ?? '')}`}
          >
            <Button size="small" onClick={() => editRule(rule)}>
              Make a rule…
            </Button>
          </RuleRow>
        ))}
      </Card>
    </Section>
  )
}

function SessionGrants(): ReactNode {
  const grants = useFeed('policy.grants', {}).value ?? []
  return (
    <Section
      title="Session grants"
      description={
        grants.length > 0
          ? 'Each holds in one session only.'
          : 'None. Choose For this session on an approval card to make one.'
      }
    >
      {grants.length > 0 && (
        <Card role="list" aria-label="Session grants">
          {grants.map(({ id, rule, sessionTitle: title }) => (
            <RuleRow key={id} rule={rule} note={sessionTitle({ title })}>
              <Button size="small" onClick={() => attempt(() => call('policy.revoke', { grantId: id }))}>
                Revoke
              </Button>
            </RuleRow>
          ))}
        </Card>
      )}
    </Section>
  )
}

export default function PermissionsPage(): ReactNode {
  const state = useSettings()
  const section = useSection()
  useEffect(() => onPageClosed, [])
  const { preset, rules } = state?.settings.policy ?? {}
  return (
    <Page
      title="Permissions"
      description="One policy for every agent. It judges what they ask, and the sandbox holds them to its paths."
      actions={
        <Segmented
          label="Section"
          value={section}
          options={SECTIONS}
          onChange={(next) => useSection.setState(next, true)}
        />
      }
    >
      {state?.policyUnknown && (
        <Banner tone="warning">
          The policy in settings.json cannot be read, so everything asks until it is fixed.
        </Banner>
      )}
      {section === 'log' ? (
        <AuditLog />
      ) : (
        <>
          <DefaultPreset preset={preset} />
          <Suggestions rules={rules} />
          <RuleList rules={rules ?? []} />
          <Tester />
          <SessionGrants />
        </>
      )}
    </Page>
  )
}
