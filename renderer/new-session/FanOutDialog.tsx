import { Plus, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { RunsRequest } from '../../common/contract/workspace.ts'
import type { Preset } from '../../common/rules.ts'
import { RUN_LIMIT } from '../../common/workspace.ts'
import { loadSessions, openSideBySide } from '../app/index.ts'
import { useCall } from '../connection/index.ts'
import { FolderField, likelyFolder } from '../folders/index.ts'
import { useAgentOptions } from '../handoff/index.ts'
import { presetOptions } from '../permissions/index.ts'
import {
  Banner,
  Button,
  Dialog,
  IconButton,
  matchesShortcut,
  plural,
  Select,
  type SelectOption,
  TextArea,
  useSubmit,
} from '../ui/index.ts'
import { useWorktreeChoice, WorktreeFields } from '../worktrees/index.ts'
import styles from './NewSessionDialog.module.css'
import { sendFirstPrompt } from './start-session.ts'
import type { Given } from './use-start.ts'

type Run = RunsRequest['runs'][number]

const DEFAULT = ':default'

interface RunRowProps {
  readonly run: Run
  readonly number: number
  readonly agents: readonly SelectOption<string>[]
  readonly onChange: (run: Run) => void
  readonly onRemove?: () => void
}

function RunRow({ run: { agent, choices }, number, agents, onChange, onRemove }: RunRowProps): ReactNode {
  const { value, loading } = useCall('runs.models', { agent })
  const models = loading ? undefined : value
  const offered = (models?.choices ?? []).map((choice) => ({ value: choice.value, label: choice.name }))
  return (
    <div className={styles.run}>
      <Select
        hideLabel
        label={`Agent ${number}`}
        value={agent}
        options={agents}
        onChange={(next) => onChange({ agent: next })}
      />
      <Select
        hideLabel
        label={`Model ${number}`}
        value={String(Object.values(choices ?? {})[0] ?? DEFAULT)}
        options={[
          {
            value: DEFAULT,
            label: 'Its usual model',
            description: models ? undefined : 'Its other models show here once it has run.',
          },
          ...offered,
        ]}
        onChange={(model) =>
          onChange({ agent, choices: models && model !== DEFAULT ? { [models.optionId]: model } : undefined })
        }
      />
      <IconButton icon={X} label={`Remove run ${number}`} disabled={!onRemove} onClick={onRemove} />
    </div>
  )
}

export default function FanOutDialog({ onClose, ...start }: Given & { readonly onClose: () => void }): ReactNode {
  const agents = useAgentOptions()
  const [prompt, setPrompt] = useState(start.prompt ?? '')
  const [folder, setFolder] = useState(() => start.folder ?? likelyFolder())
  const [chosen, setRuns] = useState<readonly Run[]>()
  const [preset, setPreset] = useState<Preset | typeof DEFAULT>(DEFAULT)
  const worktree = useWorktreeChoice(folder, true)
  const readOnly = worktree.wanted && !worktree.enabled

  const usable = agents
    .filter(({ value, disabled }) => !disabled && value !== 'reviewer')
    .map(({ value }) => ({ agent: value }))
  const runs = chosen ?? [...usable, ...usable].slice(0, 2)
  const another = usable.find(({ agent }) => runs.every((run) => run.agent !== agent)) ?? runs.at(-1)

  const { busy, error, submit } = useSubmit(async () => {
    if (runs.length === 0 || !prompt.trim()) return
    const { sessionIds } = await worktree.create({
      runs,
      preset: preset === DEFAULT ? undefined : preset,
      topic: prompt,
    })
    await loadSessions(sessionIds)
    onClose()
    openSideBySide(sessionIds)
    for (const sessionId of sessionIds) void sendFirstPrompt(sessionId, prompt)
  })

  return (
    <Dialog
      title="One prompt, several agents"
      onClose={onClose}
      onSubmit={submit}
      footer={
        <>
          <Select
            compact
            label="Permissions"
            className={styles.permissions}
            disabled={readOnly}
            value={readOnly ? 'read-only' : preset}
            options={[{ value: DEFAULT, label: 'Usual permissions' }, ...presetOptions]}
            onChange={setPreset}
          />
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit" busy={busy} disabled={runs.length === 0 || !prompt.trim()}>
            Start {plural(runs.length, 'run')}
          </Button>
        </>
      }
    >
      {error && <Banner tone="danger">{error}</Banner>}
      <TextArea
        label="Prompt"
        value={prompt}
        onChange={setPrompt}
        onKeyDown={(event) => matchesShortcut(event, 'Mod+Enter') && submit()}
      />
      <fieldset className={styles.runs}>
        <legend>Runs</legend>
        {runs.map((run, index) => (
          <RunRow
            key={index}
            {...{ run, agents }}
            number={index + 1}
            onChange={(next) => setRuns(runs.with(index, next))}
            onRemove={runs.length > 2 ? () => setRuns(runs.toSpliced(index, 1)) : undefined}
          />
        ))}
        {runs.length === 0 && <Banner tone="warning">No agent is ready. Set one up in Settings.</Banner>}
        {another && runs.length < RUN_LIMIT && (
          <Button
            size="small"
            variant="ghost"
            icon={Plus}
            className={styles.start}
            onClick={() => setRuns([...runs, { agent: another.agent }])}
          >
            Add a run
          </Button>
        )}
      </fieldset>
      <FolderField value={folder} onChange={setFolder} />
      <WorktreeFields several choice={worktree} />
      {readOnly && <Banner>The runs will share this folder, so they can read it but not change it.</Banner>}
    </Dialog>
  )
}
