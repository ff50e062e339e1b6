import { type ReactNode, useEffect, useState } from 'react'
import type { Diagnosis } from '../../common/doctor.ts'
import type { SandboxSetting } from '../../common/settings.ts'
import { call } from '../connection/index.ts'
import { attempt, Badge, Button, Card, CopyButton, Row, Section, Segmented } from '../ui/index.ts'
import styles from './Settings.module.css'

const WHEN_WELL: Readonly<Record<string, string>> = {
  sandbox: 'It starts, and keeps a command from a hidden file.',
  git: 'Checkpoints and worktrees can be made.',
  shell: 'Agents get the environment of your terminal.',
  settings: 'The file has no mistakes.',
  agents: 'Those that you have added or installed are there.',
  models: 'Each has the key that it needs.',
  data: 'The folder can be written, and has room.',
}

const USES: Readonly<Record<SandboxSetting, { label: string; description: string }>> = {
  on: {
    label: 'On',
    description: 'Without a sandbox, an outside agent does not start in a folder that holds secrets.',
  },
  'if-available': { label: 'If available', description: 'Without a sandbox, agents start unconfined.' },
  off: { label: 'Off', description: 'Agents run with all your rights, and can read secret and denied files.' },
}
const options = Object.entries(USES).map(([value, { label }]) => ({ value: value as SandboxSetting, label }))

const Finding = ({ name, ok, problem, fix }: Diagnosis): ReactNode => (
  <Row
    title={name.charAt(0).toUpperCase() + name.slice(1)}
    description={
      <>
        {problem ?? WHEN_WELL[name]}
        {fix && <code className={styles.fix}>{fix}</code>}
      </>
    }
    actions={
      <>
        {fix && <CopyButton text={fix} label={`Copy the command that fixes the ${name}`} />}
        <Badge tone={ok ? 'success' : 'warning'}>{ok ? 'Works' : 'Needs you'}</Badge>
      </>
    }
  />
)

/** What `weft doctor` finds, and the choice that follows from its sandbox row. */
export function Doctor({ sandbox = 'on' }: { readonly sandbox?: SandboxSetting }): ReactNode {
  const [diagnoses, setDiagnoses] = useState<readonly Diagnosis[]>([])
  const diagnose = (): void => attempt(async () => setDiagnoses(await call('host.doctor', {})))
  useEffect(diagnose, [])
  return (
    <Section
      title="This machine"
      description="What Weft needs, tried just now."
      actions={
        <Button size="small" onClick={diagnose}>
          Try again
        </Button>
      }
    >
      <Card>
        {diagnoses.map((diagnosis) => (
          <Finding key={diagnosis.name} {...diagnosis} />
        ))}
        <Row
          title="Use the sandbox"
          description={USES[sandbox].description}
          actions={
            <Segmented
              label="Use the sandbox"
              value={sandbox}
              options={options}
              onChange={(value) => attempt(() => call('settings.set', { path: ['sandbox'], value }))}
            />
          }
        />
      </Card>
    </Section>
  )
}
