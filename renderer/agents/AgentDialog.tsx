import type { ReactNode } from 'react'
import type { AgentInfo } from '../../common/agents.ts'
import type { AgentSettings } from '../../common/settings.ts'
import { useSettings } from '../app/index.ts'
import { Dialog, freeName, Segmented, Select, TextArea, TextField } from '../ui/index.ts'
import styles from './agents.module.css'
import { fromLines, fromPairs, saveEntry, toLines, toPairs, useEntryForm } from './entries.ts'
import { ArgumentsField, Choices, EnvironmentField, SaveError } from './form-parts.tsx'
import { useAgents } from './use-agents.ts'

const TOOLS = ['read_file', 'write_file', 'edit', 'bash', 'glob', 'grep', 'fetch', 'plan']
const DEFAULT_MODEL = ''

const KINDS = [
  { value: 'custom', label: 'A command' },
  { value: 'own', label: 'My own agent' },
] as const

interface Values {
  readonly kind: AgentInfo['kind']
  readonly name: string
  readonly command: string
  readonly args: string
  readonly env: string
  readonly systemPrompt: string
  readonly model: string
  readonly tools: readonly string[]
}

function settingsOf(
  { kind, command, args, env, systemPrompt, model, tools }: Values,
  saved?: AgentSettings,
): AgentSettings {
  const shared = { env: fromPairs(env), systemPrompt: systemPrompt.trim() || undefined }
  if (kind === 'bundled') return { ...shared, model: model || undefined }
  if (kind === 'own') return { ...shared, model: model || undefined, tools }
  // For a known agent, no arguments means the usual ones, unless the file already says that there are none.
  const words = fromLines(args)
  return {
    ...shared,
    command: command.trim() || undefined,
    args: words.length > 0 || saved?.args?.length === 0 ? words : undefined,
  }
}

/** An id that is easy to type after `weft run --agent`, and that no other agent has. */
function idFor(name: string, agents: readonly AgentInfo[]): string {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu)
  const taken = agents.map(({ id }) => id)
  return freeName(words?.join('-') ?? 'agent', taken)
}

export function AgentDialog({
  agent,
  onClose,
}: {
  readonly agent?: AgentInfo
  readonly onClose: () => void
}): ReactNode {
  const settings = useSettings()?.settings
  const agents = useAgents() ?? []
  const saved = agent && settings?.agents?.[agent.id]

  const { values, field, error, submit } = useEntryForm<Values>(
    {
      kind: agent?.kind ?? 'custom',
      name: agent?.name ?? '',
      command: saved?.command ?? '',
      args: toLines(saved?.args),
      env: toPairs(saved?.env),
      systemPrompt: saved?.systemPrompt ?? '',
      model: saved?.model ?? DEFAULT_MODEL,
      tools: saved?.tools ?? TOOLS,
    },
    async (entered) => {
      const name = entered.name.trim()
      if (!agent && !name) throw new Error('Give the agent a name.')
      const taken = agents.find((other) => other.id !== agent?.id && other.name.toLowerCase() === name.toLowerCase())
      if (taken && name !== agent?.name)
        throw new Error(`There is already an agent named ${taken.name}. Choose another name.`)
      const id = agent?.id ?? idFor(name, agents)
      const renamed = name !== (agent?.name ?? id) && { name: name || undefined }
      await saveEntry('agents', id, saved, { ...renamed, ...settingsOf(entered, saved) })
      onClose()
    },
  )
  const { kind } = values
  const models = Object.keys(settings?.models ?? {}).map((name) => ({ value: name, label: name }))

  return (
    <Dialog
      title={agent ? `Edit ${agent.name}` : 'Add agent'}
      description={agent && 'Open sessions take the change at their next message.'}
      onClose={onClose}
      onSubmit={submit}
      action={{ label: 'Save' }}
      footer={<SaveError error={error} />}
    >
      {!agent && <Segmented label="Kind of agent" className={styles.kinds} options={KINDS} {...field('kind')} />}
      <TextField
        label="Name"
        required={!agent}
        description={values.name.trim() && `In scripts: weft run --agent ${agent?.id ?? idFor(values.name, agents)}`}
        {...field('name')}
      />
      {kind === 'custom' || kind === 'known' ? (
        <>
          <TextField
            label="Command"
            mono
            required={kind === 'custom'}
            description={
              kind === 'known'
                ? 'Leave this and the arguments empty for the usual ones.'
                : 'A program on your PATH, or its path. It must speak ACP on stdio.'
            }
            {...field('command')}
          />
          <ArgumentsField {...field('args')} />
        </>
      ) : (
        <Select
          label="Model"
          options={[{ value: DEFAULT_MODEL, label: 'The default model' }, ...models]}
          {...field('model')}
        />
      )}
      {kind !== 'own' && <EnvironmentField {...field('env')} />}
      <TextArea
        label="Instructions"
        rows={kind === 'own' ? 4 : 2}
        required={kind === 'own' && !agent}
        {...field('systemPrompt')}
      />
      {kind === 'own' && <Choices label="Tools" options={TOOLS.map((id) => ({ id, name: id }))} {...field('tools')} />}
      {kind === 'own' && <EnvironmentField {...field('env')} />}
    </Dialog>
  )
}
