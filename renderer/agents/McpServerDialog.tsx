import type { ReactNode } from 'react'
import type { AgentInfo } from '../../common/agents.ts'
import type { McpServerSettings } from '../../common/settings.ts'
import { useSettings } from '../app/index.ts'
import { Dialog, Segmented, Switch, TextArea, TextField } from '../ui/index.ts'
import styles from './agents.module.css'
import { fromLines, fromPairs, saveEntry, toLines, toPairs, useEntryForm } from './entries.ts'
import { ArgumentsField, Choices, EnvironmentField, SaveError } from './form-parts.tsx'

const TRANSPORTS = [
  { value: 'stdio', label: 'Command' },
  { value: 'http', label: 'HTTP' },
  { value: 'sse', label: 'SSE' },
] as const

interface Values {
  readonly name: string
  readonly type: NonNullable<McpServerSettings['type']>
  readonly command: string
  readonly args: string
  readonly env: string
  readonly url: string
  readonly headers: string
  readonly forAll: boolean
  readonly agents: readonly string[]
}

function settingsOf(values: Values): McpServerSettings {
  const local = values.type === 'stdio'
  const args = fromLines(values.args)
  return {
    type: values.type === 'sse' ? 'sse' : undefined,
    command: local ? values.command.trim() : undefined,
    args: local && args.length > 0 ? args : undefined,
    env: local ? fromPairs(values.env) : undefined,
    url: local ? undefined : values.url.trim(),
    headers: local ? undefined : fromPairs(values.headers, ':'),
    agents: values.forAll ? undefined : values.agents,
  }
}

interface McpServerDialogProps {
  /** The server to edit. Without it, one is added. */
  readonly name?: string
  readonly agents: readonly AgentInfo[]
  readonly onClose: () => void
}

export function McpServerDialog({ name, agents, onClose }: McpServerDialogProps): ReactNode {
  const servers = useSettings()?.settings.mcpServers ?? {}
  const saved = name === undefined ? undefined : servers[name]

  const { values, field, error, submit } = useEntryForm<Values>(
    {
      name: name ?? '',
      type: saved?.url && !saved.command ? (saved.type ?? 'http') : 'stdio',
      command: saved?.command ?? '',
      args: toLines(saved?.args),
      env: toPairs(saved?.env),
      url: saved?.url ?? '',
      headers: toPairs(saved?.headers, ': '),
      forAll: saved?.agents === undefined,
      agents: saved?.agents ?? [],
    },
    async (entered) => {
      const key = name ?? entered.name.trim()
      if (!saved && Object.hasOwn(servers, key)) throw new Error(`There is already a server named ${key}.`)
      await saveEntry('mcpServers', key, saved, settingsOf(entered))
      onClose()
    },
  )
  const offered = agents.filter(({ id, status }) => status !== 'missing' || saved?.agents?.includes(id))

  return (
    <Dialog
      title={name ? `Edit ${name}` : 'Add MCP server'}
      onClose={onClose}
      onSubmit={submit}
      action={{ label: 'Save' }}
      footer={<SaveError error={error} />}
    >
      {!saved && <TextField label="Name" required pattern=".*\S.*" {...field('name')} />}
      <Segmented label="Transport" className={styles.kinds} options={TRANSPORTS} {...field('type')} />
      {values.type === 'stdio' ? (
        <>
          <TextField label="Command" mono required {...field('command')} />
          <ArgumentsField {...field('args')} />
          <EnvironmentField {...field('env')} />
        </>
      ) : (
        <>
          <TextField label="Address" mono required type="url" {...field('url')} />
          <TextArea
            label="Headers"
            description="One a line, such as Authorization: Bearer ${MY_TOKEN}."
            rows={2}
            mono
            {...field('headers')}
          />
        </>
      )}
      <Switch label="For all agents" checked={values.forAll} onChange={field('forAll').onChange} />
      {!values.forAll && <Choices label="Agents" options={offered} {...field('agents')} />}
    </Dialog>
  )
}
