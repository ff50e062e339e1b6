import { type ReactNode, useEffect, useState } from 'react'
import type { Probe } from '../../common/approvals.ts'
import type { Preset } from '../../common/rules.ts'
import { useSettings } from '../app/index.ts'
import { useCall } from '../connection/index.ts'
import { FolderField, likelyFolder } from '../folders/index.ts'
import { Card, Section, Segmented, Select, TextField } from '../ui/index.ts'
import { ANY, chosen, useAgentOptions } from './choices.tsx'
import styles from './permissions.module.css'
import { presetOptions } from './presets.tsx'
import { useSettled } from './use-settled.ts'
import { EffectBadge, MarkedText, Reason } from './verdict-text.tsx'

const PROBES = [
  { value: 'command', label: 'Run', field: 'Command to test', example: 'npm test && git push' },
  { value: 'read', label: 'Read', field: 'Path to test', example: '.env' },
  { value: 'edit', label: 'Change', field: 'Path to test', example: 'src/main.ts' },
  { value: 'fetch', label: 'Fetch', field: 'URL to test', example: 'https://example.org/' },
] as const

export function Tester(): ReactNode {
  const [type, setType] = useState<Probe['type']>('command')
  const [text, setText] = useState('')
  const [cwd, setCwd] = useState(() => likelyFolder() || '~')
  const [agent, setAgent] = useState<string>()
  const [preset, setPreset] = useState<Preset>()
  const question = useSettled(text.trim() ? { probe: { type, text }, cwd, agent, preset } : undefined, 100)
  const { value: verdict, error, loading, reload } = useCall('policy.check', question)
  const policy = useSettings()?.settings.policy
  useEffect(reload, [reload, policy])
  const { field, example } = PROBES.find(({ value }) => value === type) ?? PROBES[0]

  return (
    <Section title="Try it" description="See what the policy would say, and why. Nothing is run.">
      <Card>
        <div className={styles.tester}>
          <div className={styles.fields}>
            <Segmented label="What to test" value={type} options={PROBES} onChange={setType} />
            <TextField
              mono
              hideLabel
              label={field}
              placeholder={example}
              className={styles.grow}
              value={text}
              onChange={setText}
            />
          </div>
          <div className={styles.columns}>
            <FolderField value={cwd} onChange={setCwd} error={error?.message} />
            <Select
              label="Agent"
              value={agent ?? ANY}
              options={useAgentOptions('Any agent')}
              onChange={(value) => setAgent(chosen(value))}
            />
            <Select<Preset | typeof ANY>
              label="Preset"
              value={preset ?? ANY}
              options={[{ value: ANY, label: 'The default' }, ...presetOptions]}
              onChange={(value) => setPreset(chosen<Preset>(value))}
            />
          </div>
        </div>
        {question && verdict && (
          <div role="status" aria-label="Verdict" className={styles.tester}>
            <p className={styles.finding}>
              <EffectBadge effect={verdict.effect} />
              <Reason text={verdict.reason} />
            </p>
            {verdict.findings.length > 1 && (
              <>
                <MarkedText block text={question.probe.text} findings={loading ? [] : verdict.findings} />
                {verdict.findings.map(({ effect, reason }, index) => (
                  <p key={index} className={`${styles.finding} ${styles.faint}`}>
                    <EffectBadge effect={effect} />
                    <Reason text={reason} />
                  </p>
                ))}
              </>
            )}
          </div>
        )}
      </Card>
    </Section>
  )
}
